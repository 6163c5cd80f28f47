//! Statements, in the order in which they are written.

use std::rc::Rc;

use super::Evaluator;
use super::expand::{Entry, Loop, Multiclass};
use super::print::described;
use super::record::{Assignment, Check, Field, Parameter, Record, Template};
use super::term::{Kind, RecordId, Term};
use super::types::Type;
use crate::source::Position;
use crate::tablegen::Result;
use crate::tablegen::ast::{
    Binding, Declaration, Expression, Identifier, Operator, Parent, Range, Statement, StatementKind, TypeName,
};
use crate::tablegen::name::Name;

impl<'a> Evaluator<'a> {
    pub(super) fn statements(&mut self, statements: &[Statement<'a>]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, &Statement { ref kind, at }: &Statement<'a>) -> Result<()> {
        self.terms.at = at;
        match kind {
            StatementKind::Class { .. } | StatementKind::Multiclass { .. } if !self.pending.is_empty() => {
                Err(self.error("a class or multiclass cannot be defined inside a multiclass, `foreach` or `if`"))
            }
            StatementKind::Defset(..) | StatementKind::Deftype(..) if self.multiclass_name.is_some() => {
                Err(self.error("a `defset` or `deftype` cannot be inside a multiclass"))
            }
            StatementKind::Class { name, parameters, parents, body } => {
                self.define_class(*name, parameters, parents, body)
            }
            StatementKind::Multiclass { name, parameters, parents, body } => {
                self.define_multiclass(*name, parameters, parents, body)
            }
            StatementKind::Def { name, parents, body } => self.def(name.as_ref(), parents, body, at),
            StatementKind::Defm { name, parents } => self.defm(name.as_ref(), parents),
            StatementKind::Defvar(name, value) => {
                self.value(value, Type::Any).and_then(|value| self.define(*name, value))
            }
            StatementKind::Defset(ty, name, body) => self.defset(ty, *name, body),
            StatementKind::Deftype(name, ty) => self.deftype(*name, ty),
            StatementKind::Foreach(variable, ranges, body) => self.foreach(*variable, ranges, body, at),
            StatementKind::If(condition, then, otherwise) => self.branch(condition, [then, otherwise], at),
            StatementKind::Assert(condition, message) => self.add_check(Some(condition), message, at),
            StatementKind::Dump(message) => self.add_check(None, message, at),
            StatementKind::Field(declaration) => self.declare_field(declaration),
            StatementKind::Let(binding) => {
                let field = self.current.and_then(|index| self.records[index].field(binding.name.name));
                let assignment = self.assignment(binding, field.map_or(Type::Any, |field| field.ty))?;
                self.change_current(|this, record| this.assign(record, &assignment))
            }
            StatementKind::LetIn(bindings, body) => {
                let outer = self.lets.len();
                for binding in bindings {
                    let assignment = self.assignment(binding, Type::Any)?;
                    self.lets.push(assignment);
                }
                self.scoped(None, |this| this.statements(body))?;
                self.lets.truncate(outer);
                Ok(())
            }
        }
    }

    fn change_current(&mut self, change: impl FnOnce(&mut Self, &mut Record<'a>) -> Result<()>) -> Result<()> {
        let index = self.current.ok_or_else(|| self.error("this belongs in the body of a record"))?;
        let stand_in = Record { ty: self.records[index].ty, ..Record::new(None, Vec::new()) };
        let mut record = std::mem::replace(&mut self.records[index], stand_in);
        change(self, &mut record)?;
        self.records[index] = record;
        Ok(())
    }

    fn assignment(&mut self, binding: &Binding<'a>, hint: Type<'a>) -> Result<Assignment<'a>> {
        let mut bits = self.known_indices(&binding.bits)?;
        bits.reverse();
        Ok(Assignment { field: binding.name, bits, value: self.value(&binding.value, hint)? })
    }

    fn apply_lets(&mut self, record: &mut Record<'a>) -> Result<()> {
        let lets = std::mem::take(&mut self.lets);
        lets.iter().try_for_each(|assignment| self.assign(record, assignment))?;
        self.lets = lets;
        Ok(())
    }

    fn declared_type(&mut self, declaration: &Declaration<'a>) -> Result<Type<'a>> {
        if declaration.name.name.text() == "NAME" {
            return Err(self.error_at(declaration.name.at, "`NAME` is reserved for the name of the record"));
        }
        self.named_type(&declaration.ty)
    }

    fn declare_field(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let Identifier { name, at } = declaration.name;
        let (ty, unset) = (self.declared_type(declaration)?, self.terms.unset());
        if self.scopes.last().is_some_and(|scope| scope.variables.contains_key(&name)) {
            return Err(self.error_at(at, format!("`{name}` is already defined in this scope")));
        }
        let mut index = 0;
        self.change_current(|this, record| {
            this.spend(record.fields.len() / 16)?;
            index = record.fields.iter().position(|field| field.name == name).unwrap_or(record.fields.len());
            if index == record.fields.len() {
                record.fields.push(Field { name, ty, value: unset, at, relaxed: declaration.relaxed });
            }
            this.store(&mut record.fields[index], unset, at)
        })?;
        let Some(expression) = &declaration.value else { return Ok(()) };
        let value = self.value(expression, ty)?;
        self.terms.at = expression.at;
        self.change_current(|this, record| this.store(&mut record.fields[index], value, at))
    }

    fn add_check(&mut self, condition: Option<&Expression<'a>>, message: &Expression<'a>, at: Position) -> Result<()> {
        let condition = condition.map(|condition| self.value(condition, Type::Any)).transpose()?;
        let check = Check { condition, message: self.value(message, Type::Any)?, at, via: Vec::new() };
        let Some(index) = self.current else { return self.add_entry(Entry::Check(check)) };
        self.records[index].checks.push(check);
        Ok(())
    }

    /// Brings `NAME` and the parameters into the innermost scope.
    fn template(&mut self, owner: Name<'a>, declarations: &[Declaration<'a>]) -> Result<Rc<Template<'a>>> {
        let name_variable = self.names.fresh(self.terms.arena.alloc_str(&format!("{owner}:NAME")));
        let (name, term) = (self.names.intern("NAME"), self.terms.variable(name_variable, Type::String));
        self.scopes.last_mut().map(|scope| scope.parameters.insert(name, term));
        let mut template = Template { name_variable, parameters: Vec::new() };
        for declaration in declarations {
            let (name, ty) = (declaration.name, self.declared_type(declaration)?);
            if self.scopes.last().is_some_and(|scope| scope.parameters.contains_key(&name.name)) {
                return Err(self.error_at(name.at, format!("there is already a parameter `{}`", name.name)));
            }
            let variable = self.introduce(name.name, ty);
            let mut field = Field { name: name.name, ty, value: self.terms.unset(), at: name.at, relaxed: false };
            if let Some(expression) = &declaration.value {
                let value = self.value(expression, ty)?;
                self.terms.at = expression.at;
                self.store(&mut field, value, name.at)?;
            }
            let default = Some(field.value).filter(|default| default.is_complete());
            template.parameters.push(Parameter { name, variable, ty, default });
        }
        Ok(Rc::new(template))
    }

    fn define_class(
        &mut self,
        name: Identifier<'a>,
        parameters: &[Declaration<'a>],
        parents: &[Parent<'a>],
        body: &[Statement<'a>],
    ) -> Result<()> {
        if self.aliases.contains_key(&name.name) {
            return Err(self.error_at(name.at, format!("there is already a type `{}`", name.name)));
        }
        let id = *self.classes.entry(name.name).or_insert(RecordId { index: self.records.len(), name: name.name });
        let class = Record { ty: self.record_type(&[id]), ..Record::new(None, vec![name.at]) };
        match self.records.get(id.index) {
            None => self.records.push(class),
            // An empty class is a forward declaration.
            Some(old)
                if old.fields.is_empty()
                    && old.parents.is_empty()
                    && old.template.iter().all(|old| old.parameters.is_empty()) =>
            {
                self.records[id.index] = class;
            }
            Some(old) => {
                let error = self.error_at(name.at, format!("class `{}` already exists", name.name));
                return Err(error.with_note(self.sources.place(old.positions[0]), "it is first defined here"));
            }
        }
        self.scoped(Some(id.index), |this| {
            let template = this.template(name.name, parameters)?;
            this.records[id.index].name = Some(this.terms.variable(template.name_variable, Type::String));
            this.records[id.index].template = Some(template);
            this.record_body(parents, body)
        })
    }

    fn record_body(&mut self, parents: &[Parent<'a>], body: &[Statement<'a>]) -> Result<()> {
        for parent in parents {
            let (class, arguments) = self.class_arguments(parent)?;
            self.change_current(|this, record| this.inherit(record, class, &arguments, parent.name.at))?;
        }
        self.change_current(Self::apply_lets)?;
        self.statements(body)
    }

    /// In a multiclass, a name that does not mention `NAME` gets it as a prefix.
    fn qualified(&mut self, name: Term<'a>) -> Result<Term<'a>> {
        let open = self.multiclass_name;
        match open {
            Some(variable) if !self.mentions(name, variable)? => {
                let prefix = self.terms.variable(variable, Type::String);
                self.apply_now(Operator::StrConcat, &[prefix, name], Type::String)
            }
            _ => Ok(name),
        }
    }

    fn mentions(&mut self, term: Term<'a>, variable: Name<'a>) -> Result<bool> {
        let mut stack = vec![term];
        while let Some(term) = stack.pop() {
            self.spend(1)?;
            if term.kind == Kind::Variable(variable) {
                return Ok(true);
            }
            term.kind
                .for_each_child(|child| stack.extend(Some(child).filter(|child| child.mask & variable.mask() != 0)));
        }
        Ok(false)
    }

    fn record_name(&mut self, name: Option<&Expression<'a>>) -> Result<Option<Term<'a>>> {
        let Some(expression) = name else { return Ok(None) };
        match self.name_value(expression)? {
            name if name.is_unset() => Ok(None),
            name if name.ty == Type::String => self.qualified(name).map(Some),
            name => Err(self.error_at(expression.at, format!("a name must be a string, found {}", described(name)))),
        }
    }

    fn def(
        &mut self,
        name: Option<&Expression<'a>>,
        parents: &[Parent<'a>],
        body: &[Statement<'a>],
        at: Position,
    ) -> Result<()> {
        let record = match self.record_name(name)? {
            None => self.anonymous_record(at),
            name => Record::new(name, vec![at]),
        };
        let index = self.records.len();
        self.records.push(record);
        self.scoped(Some(index), |this| this.record_body(parents, body))?;
        let record = std::mem::replace(&mut self.records[index], Record::new(None, Vec::new()));
        self.add_entry(Entry::Def(Box::new(record)))
    }

    fn define_multiclass(
        &mut self,
        name: Identifier<'a>,
        parameters: &[Declaration<'a>],
        parents: &[Parent<'a>],
        body: &[Statement<'a>],
    ) -> Result<()> {
        if self.multiclasses.contains_key(&name.name) {
            return Err(self.error_at(name.at, format!("multiclass `{}` already exists", name.name)));
        }
        self.scoped(None, |this| {
            let template = this.template(name.name, parameters)?;
            this.multiclass_name = Some(template.name_variable);
            let entries = this.collect(|this| {
                let own_name = this.terms.variable(template.name_variable, Type::String);
                for parent in parents {
                    this.multiclass_entries(parent, own_name)?
                        .into_iter()
                        .try_for_each(|entry| this.add_entry(entry))?;
                }
                this.statements(body)
            })?;
            this.multiclass_name = None;
            this.multiclasses.insert(name.name, Multiclass { template, entries: entries.into() });
            Ok(())
        })
    }

    /// The entries that `work` adds, held back.
    fn collect(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Entry<'a>>> {
        self.pending.push(Vec::new());
        work(self)?;
        Ok(self.pending.pop().expect("it was pushed above"))
    }

    fn multiclass_entries(&mut self, parent: &Parent<'a>, name: Term<'a>) -> Result<Vec<Entry<'a>>> {
        let Some(multiclass) = self.multiclasses.get(&parent.name.name).cloned() else {
            return Err(self.unknown("multiclass", parent.name, self.multiclasses.keys()));
        };
        let arguments = self.arguments(&multiclass.template, parent)?;
        self.instantiate(&multiclass, name, parent.name, &arguments)
    }

    fn defm(&mut self, name: Option<&Expression<'a>>, parents: &[Parent<'a>]) -> Result<()> {
        let name = match self.record_name(name)? {
            Some(name) => name,
            None => {
                let text = self.next_anonymous_name();
                let name = self.terms.string(&text);
                self.qualified(name)?
            }
        };
        // Multiclasses come first. The first class after them starts the classes, which every new def inherits.
        let multiclasses =
            1 + parents[1..].iter().take_while(|parent| !self.classes.contains_key(&parent.name.name)).count();
        let mut entries = Vec::new();
        for parent in &parents[..multiclasses] {
            entries.extend(self.multiclass_entries(parent, name)?);
        }
        for parent in &parents[multiclasses..] {
            let (class, arguments) = self.class_arguments(parent)?;
            self.for_each_def(&mut entries, &|this, record| this.inherit(record, class, &arguments, parent.name.at))?;
        }
        self.for_each_def(&mut entries, &Self::apply_lets)?;
        entries.into_iter().try_for_each(|entry| self.add_entry(entry))
    }

    fn defset(&mut self, ty: &TypeName<'a>, name: Identifier<'a>, body: &[Statement<'a>]) -> Result<()> {
        let ty = self.named_type(ty)?;
        let element = ty.element().ok_or_else(|| self.error(format!("a `defset` needs a list type, found `{ty}`")))?;
        self.defsets.push((element, Vec::new()));
        self.statements(body)?;
        let defs = self.defsets.pop().map(|(_, defs)| defs).expect("it was pushed above");
        let list = self.terms.list(&defs, ty);
        self.define_global(name, list)
    }

    fn deftype(&mut self, Identifier { name, at }: Identifier<'a>, ty: &TypeName<'a>) -> Result<()> {
        let ty = self.named_type(ty)?;
        if matches!(ty, Type::Record(_)) {
            return Err(self.error_at(at, format!("`deftype` cannot give the class `{ty}` another name")));
        }
        if self.classes.contains_key(&name) || self.aliases.insert(name, ty).is_some() {
            return Err(self.error_at(at, format!("there is already a type `{name}`")));
        }
        Ok(())
    }

    fn foreach(
        &mut self,
        variable: Identifier<'a>,
        ranges: &[Range<'a>],
        body: &[Statement<'a>],
        at: Position,
    ) -> Result<()> {
        let single = match ranges {
            [Range { first, last: None }] => {
                Some(self.value(first, Type::Any)?).filter(|list| list.ty.element().is_some())
            }
            _ => None,
        };
        let list = match single {
            Some(list) => list,
            None => self.known_indices(ranges).and_then(|indices| self.int_list(indices.into_iter()))?,
        };
        self.scoped(None, |this| {
            let variable = Some(this.introduce(variable.name, list.ty.element().unwrap_or(Type::Any)));
            let body = this.collect(|this| this.statements(body))?;
            this.add_entry(Entry::Loop(Loop { variable, list, body, at }))
        })
    }

    fn branch(&mut self, condition: &Expression<'a>, blocks: [&[Statement<'a>]; 2], at: Position) -> Result<()> {
        let condition = self.value(condition, Type::Any)?;
        let (once, never) = (self.int_list(0..1)?, self.int_list(0..0)?);
        for (block, operands) in blocks.into_iter().zip([[condition, once, never], [condition, never, once]]) {
            let list = self.apply_now(Operator::If, &operands, Type::INT_LIST)?;
            let body = self.scoped(None, |this| this.collect(|this| this.statements(block)))?;
            self.add_entry(Entry::Loop(Loop { variable: None, list, body, at }))?;
        }
        Ok(())
    }
}
