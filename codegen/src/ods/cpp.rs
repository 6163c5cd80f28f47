//! Reads the C++ expressions of ODS as formulas, which the runtime's `ir::formula` evaluates.
//!
//! Only the part of MLIR's API that [`super::vocabulary`] lists is understood. Anything else becomes `?`, the unknown
//! value, and so does the innermost parenthesis that cannot be read.

use super::vocabulary;

/// The most brackets inside one another.
const DEEPEST: usize = 150;
const UNKNOWN: &str = "?";
/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 9] =
    [&["||"], &["&&"], &["|"], &["&"], &["==", "!="], &["<=", ">=", "<", ">"], &["<<"], &["+", "-"], &["*", "/", "%"]];

/// What the names outside an expression mean.
pub(super) trait Surroundings {
    /// The formula for `$name`, or for the accessor `getName()`.
    fn part(&self, name: &str) -> Option<String>;
    /// `!dialect.mnemonic` or `#dialect.mnemonic`, for the class of a `TypeDef` or an `AttrDef`.
    fn class(&self, path: &str) -> Option<String>;
}

pub(super) struct Formula {
    pub text: String,
    /// The first thing that was not understood.
    pub unknown: Option<String>,
}

/// `subject` says whether there is a `$_self`, which is then the variable `$0`.
pub(super) fn read(text: &str, subject: bool, surroundings: &dyn Surroundings) -> Formula {
    let variables = if subject { vec!["$_self"] } else { Vec::new() };
    let mut reader = Reader { rest: text, surroundings, variables, depth: 0, unknown: None };
    reader.skip(0);
    let read = reader.expression().filter(|_| reader.rest.trim_end_matches([';', ' ', '\n']).is_empty());
    let text = read.unwrap_or_else(|| reader.unknown(text));
    Formula { text, unknown: reader.unknown }
}

struct Reader<'a> {
    rest: &'a str,
    surroundings: &'a dyn Surroundings,
    variables: Vec<&'a str>,
    depth: usize,
    unknown: Option<String>,
}

pub(super) fn apply(word: &str, arguments: &[String]) -> String {
    format!("({word} {} )", arguments.join(" "))
}

impl<'a> Reader<'a> {
    fn unknown(&mut self, what: &str) -> String {
        self.unknown
            .get_or_insert_with(|| what.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect());
        UNKNOWN.to_owned()
    }

    /// Goes past `length` bytes, and the spaces and comments after them.
    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
        while let Some((start, end)) =
            [("/*", "*/"), ("//", "\n")].into_iter().find(|ends| self.rest.starts_with(ends.0))
        {
            self.rest = self.rest[start.len()..].split_once(end).map_or("", |(_, after)| after.trim_start());
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && {
            self.skip(token.len());
            true
        }
    }

    fn word(&mut self) -> Option<&'a str> {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)).unwrap_or(self.rest.len());
        let word = &self.rest[..end];
        self.skip(end);
        (end > 0).then_some(word)
    }

    /// What stands before the bracket that closes one which has just been passed.
    fn enclosed(&mut self, open: char, close: char) -> Option<&'a str> {
        let mut depth = 0;
        let end = self.rest.find(|c| {
            depth += i32::from(c == open) - i32::from(c == close);
            depth < 0
        })?;
        let inner = &self.rest[..end];
        self.skip(end + 1);
        Some(inner)
    }

    fn expression(&mut self) -> Option<String> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let whole = self.binary(0).and_then(|first| match self.eat("?") {
            true => Some(apply("if", &[first, self.expression().filter(|_| self.eat(":"))?, self.expression()?])),
            false => Some(first),
        });
        self.depth -= 1;
        whole
    }

    fn binary(&mut self, level: usize) -> Option<String> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut operands = vec![self.binary(level + 1)?];
        let is_next = |rest: &str, operator: &str| {
            rest.strip_prefix(operator)
                .is_some_and(|after| operator.len() == 2 || operator == "-" || !after.starts_with(operator))
        };
        for _ in 0..DEEPEST * if level < 2 { 1000 } else { 1 } {
            let Some(operator) = operators.iter().find(|operator| is_next(self.rest, operator)) else {
                return Some(if operands.len() == 1 { operands.remove(0) } else { apply(operators[0], &operands) });
            };
            self.skip(operator.len());
            operands.push(self.binary(level + 1)?);
            // `||` and `&&` take any number of operands.
            if level >= 2 {
                operands = vec![apply(operator, &operands)];
            }
        }
        None
    }

    fn unary(&mut self) -> Option<String> {
        let mut words = Vec::new();
        while let Some(sign) = ["!", "-", "~"].into_iter().find(|sign| words.len() < 4 && self.eat(sign)) {
            words.push(if sign == "-" { "negated" } else { sign });
        }
        let mut value = self.primary()?;
        for _ in 0..DEEPEST {
            value = if self.eat(".") || self.eat("->") {
                let (name, classes) = (self.word()?, self.template());
                let arguments = self.eat("(").then(|| self.arguments(")")).flatten()?;
                // Most methods of a builder are functions that need none.
                let receiver = (value != vocabulary::CONTEXT).then_some(value);
                self.call(name, &classes, receiver.into_iter().chain(arguments).collect())
            } else if self.eat("[") {
                apply("at", &[value, self.expression().filter(|_| self.eat("]"))?])
            } else {
                return Some(words.iter().rfold(value, |value, word| apply(word, &[value])));
            };
        }
        None
    }

    /// The classes between angle brackets, if a call or a member follows them.
    fn template(&mut self) -> Vec<&'a str> {
        let before = self.rest;
        let inner = self.eat("<").then(|| self.enclosed('<', '>')).flatten();
        let is_classes =
            |inner: &&str| inner.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "_:,<>*&".contains(c));
        match inner.filter(is_classes).filter(|inner| !inner.contains("&&") && self.rest.starts_with(['(', '{', ':'])) {
            Some(inner) => inner.split(',').map(str::trim).collect(),
            None => {
                self.rest = before;
                Vec::new()
            }
        }
    }

    fn arguments(&mut self, close: &str) -> Option<Vec<String>> {
        let mut arguments = Vec::new();
        while !self.eat(close) {
            if !arguments.is_empty() && !self.eat(",") {
                return None;
            }
            arguments.push(self.expression()?);
        }
        Some(arguments)
    }

    fn primary(&mut self) -> Option<String> {
        if self.eat("(") {
            let (start, variables, unknown) = (self.rest, self.variables.len(), self.unknown.clone());
            return self.expression().filter(|_| self.eat(")")).or_else(|| {
                (self.rest, self.unknown) = (start, unknown);
                self.variables.truncate(variables);
                self.enclosed('(', ')').map(|inner| self.unknown(inner))
            });
        } else if self.eat("{") {
            return Some(apply("list", &self.arguments("}")?));
        } else if self.eat("[") {
            return self.lambda();
        }
        let start = self.rest;
        self.eat("::");
        let (mut name, mut classes) = (self.word()?, self.template());
        let mut owner = "";
        while self.eat("::") {
            (owner, name, classes) = (name, self.word()?, self.template());
        }
        let path = start[..start.len() - self.rest.len()].trim();
        if self.eat("(") {
            let mut arguments = self.arguments(")")?;
            // A function object is made, and then called.
            if arguments.is_empty() && self.eat("(") {
                arguments = self.arguments(")")?;
            }
            return Some(match path.strip_suffix("::get").filter(|_| !owner.is_empty()) {
                Some(class) => self.call("get", &[class], arguments),
                None => self.call(name, &classes, arguments),
            });
        }
        let digits = name.trim_end_matches(['u', 'U', 'l', 'L']);
        let number = digits
            .strip_prefix("0x")
            .map_or_else(|| digits.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok());
        let known = match self.variables.iter().rposition(|&variable| variable == name) {
            Some(index) => Some(format!("${index}")),
            None => {
                number.map(|number: i128| number.to_string()).or_else(|| vocabulary::constant(name).map(str::to_owned))
            }
        };
        Some(known.or_else(|| self.surroundings.part(name.strip_prefix('$')?)).unwrap_or_else(|| self.unknown(path)))
    }

    /// `[&](T name) { return body; }`. As an argument it is its body, in which the function binds the next variable.
    fn lambda(&mut self) -> Option<String> {
        self.enclosed('[', ']')?;
        let parameter = self.eat("(").then(|| self.enclosed('(', ')')).flatten().filter(|list| !list.contains(','))?;
        self.variables.push(parameter.trim_end().rsplit([' ', '&', '>']).next()?);
        let body = (self.eat("{") && self.eat("return")).then(|| self.expression()).flatten();
        self.variables.pop();
        let body = body.filter(|_| self.eat(";") && self.eat("}"))?;
        Some(if self.eat("(") { apply("let", &[self.expression().filter(|_| self.eat(")"))?, body]) } else { body })
    }

    fn call(&mut self, name: &str, classes: &[&str], mut arguments: Vec<String>) -> String {
        arguments.retain(|argument| argument != vocabulary::CONTEXT);
        if arguments.first().is_some_and(|first| first == vocabulary::OP) {
            arguments.remove(0);
        }
        let accessor = || self.surroundings.part(name).filter(|_| arguments.is_empty());
        match accessor().or_else(|| vocabulary::call(name, classes, &arguments, &|path| self.surroundings.class(path)))
        {
            Some(formula) => formula,
            None if classes.is_empty() => self.unknown(name),
            None => self.unknown(&format!("{name}<{}>", classes.join(", "))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Nothing;

    impl Surroundings for Nothing {
        fn part(&self, _: &str) -> Option<String> {
            None
        }

        fn class(&self, _: &str) -> Option<String> {
            None
        }
    }

    #[test]
    fn only_what_is_not_understood_is_unknown() {
        let formula = read("(!isOdd($_self)) && ($_self.getRank() < 2 || (int x; x++))", true, &Nothing);
        assert_eq!(formula.text, "(&& (! ? ) (|| (< (getRank $0 ) 2 ) ? ) )");
        assert_eq!(formula.unknown.as_deref(), Some("isOdd"));
    }

    #[test]
    fn a_lambda_binds_the_next_variable() {
        let formula = read(
            "[](::mlir::Type e) { return e.isIndex(); }(llvm::cast<ShapedType>($_self).getElementType())",
            true,
            &Nothing,
        );
        assert_eq!((&*formula.text, formula.unknown), ("(let (getElementType $0 ) (== $1 (scalar 'index ) ) )", None));
    }

    #[test]
    fn deep_brackets_do_not_overflow() {
        assert!(read(&format!("{}1{}", "(".repeat(3000), ")".repeat(3000)), false, &Nothing).unknown.is_some());
    }
}
