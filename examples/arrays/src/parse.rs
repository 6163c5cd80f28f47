//! Reads the source text, and builds the IR as it goes.
//!
//! ```text
//! file    = "kernel" name "(" name {"," name} ")" "of" number {name "=" sum} "return" sum
//! sum     = product {("+" | "-") product}
//! product = factor {"*" factor}
//! factor  = number | name | name "(" sum "," sum ")" | "(" sum ")"
//! ```

use std::collections::HashMap;

use opwright::dialect::func;
use opwright::ir::{Builder, Context, Diagnostic, Location, Module, Type, Value};

use crate::{AddOp, ArrayType, MaxOp, MeanOp, MulOp, SplatOp, SubOp};

type Parsed<T> = Result<T, Diagnostic>;

/// How deep brackets may nest.
const MOST_DEPTH: u32 = 100;

#[derive(Clone, Copy)]
struct Token<'a> {
    /// A word, a number or one other character; empty at the end.
    text: &'a str,
    location: Location,
}

struct Parser<'a> {
    source: &'a str,
    start: Location,
    rest: &'a str,
    names: HashMap<&'a str, Value>,
    depth: u32,
}

/// The verified module of a source text, with one `func.func`. `name` is the file's, for errors.
pub fn parse(context: &Context, name: &str, source: &str) -> Parsed<Module> {
    let start = context.add_text(name, source);
    let mut parser = Parser { source, start, rest: source, names: HashMap::new(), depth: 0 };
    let module = Module::try_build(start, |b| parser.kernel(b))?;
    module.verify(context).map(|()| module)
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> Token<'a> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        let word = self.rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty());
        let length = word.map(str::len).or(self.rest.chars().next().map(char::len_utf8)).unwrap_or(0);
        Token { text: &self.rest[..length], location: self.start.at_offset(self.source.len() - self.rest.len()) }
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.rest = &self.rest[token.text.len()..];
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek().text == text && self.next().text == text
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        Diagnostic::new(self.peek().location, format!("expected {what}"))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if self.peek().text.starts_with(char::is_alphabetic) {
            Ok(self.next().text)
        } else {
            Err(self.expected("a name"))
        }
    }

    fn number(&mut self) -> Parsed<i32> {
        let number = self.peek().text.parse().map_err(|_| self.expected("a number of 31 bits"))?;
        self.next();
        Ok(number)
    }

    fn kernel(&mut self, b: &mut Builder<'_>) -> Parsed<()> {
        b.location = self.peek().location;
        self.expect("kernel")?;
        let (name, mut parameters) = (self.name()?, Vec::new());
        self.expect("(")?;
        while parameters.is_empty() || self.eat(",") {
            parameters.push(self.name()?);
        }
        self.expect(")")?;
        self.expect("of")?;
        let array = ArrayType::get(self.number()?).ty();

        let inputs = vec![array; parameters.len()];
        let function = func::FuncOp::build(name.into(), Type::function(&inputs, &[array]), b);
        b.fill_nested(function, &inputs, |b, arguments| {
            self.names.extend(parameters.into_iter().zip(arguments.iter().copied()));
            while !self.eat("return") {
                let name = self.name()?;
                self.expect("=")?;
                let value = self.sum(array, b)?;
                self.names.insert(name, value);
            }
            func::ReturnOp::build(&[self.sum(array, b)?], b);
            if self.eat("") { Ok(()) } else { Err(self.expected("the end")) }
        })
    }

    fn sum(&mut self, array: Type, b: &mut Builder<'_>) -> Parsed<Value> {
        let mut lhs = self.product(array, b)?;
        while let "+" | "-" = self.peek().text {
            let (sign, rhs) = (self.next(), self.product(array, b)?);
            b.location = sign.location;
            lhs = if sign.text == "+" {
                AddOp::build(lhs, rhs, b).result(b)
            } else {
                SubOp::build(lhs, rhs, b).result(b)
            };
        }
        Ok(lhs)
    }

    fn product(&mut self, array: Type, b: &mut Builder<'_>) -> Parsed<Value> {
        let mut lhs = self.factor(array, b)?;
        while self.peek().text == "*" {
            let (star, rhs) = (self.next(), self.factor(array, b)?);
            b.location = star.location;
            lhs = MulOp::build(lhs, rhs, b).result(b);
        }
        Ok(lhs)
    }

    /// A sum inside brackets, and the token that ends it.
    fn inner(&mut self, end: &str, array: Type, b: &mut Builder<'_>) -> Parsed<Value> {
        self.depth += 1;
        let value = if self.depth > MOST_DEPTH { Err(self.expected("fewer brackets")) } else { self.sum(array, b) }?;
        self.depth -= 1;
        self.expect(end).map(|()| value)
    }

    fn factor(&mut self, array: Type, b: &mut Builder<'_>) -> Parsed<Value> {
        let Token { text, location } = self.peek();
        if self.eat("(") {
            return self.inner(")", array, b);
        } else if text.starts_with(|c: char| c.is_ascii_digit()) {
            b.location = location;
            return Ok(SplatOp::build(array, self.number()?, b).result(b));
        }
        let unknown = || Diagnostic::new(location, format!("'{text}' is not defined"));
        self.name()?;
        if !self.eat("(") {
            return self.names.get(text).copied().ok_or_else(unknown);
        }
        let (lhs, rhs) = (self.inner(",", array, b)?, self.inner(")", array, b)?);
        b.location = location;
        match text {
            "max" => Ok(MaxOp::build(lhs, rhs, b).result(b)),
            "mean" => Ok(MeanOp::build(lhs, rhs, b).result(b)),
            _ => Err(unknown()),
        }
    }
}
