//! Writes the rules of each set and dialect, and the choices that they share.

use super::pattern::{choice_body, rule_body};
use super::{Emitter, constant, documentation, member, origin};
use crate::model::hook::{Hook, label};
use crate::model::op::Op;
use crate::model::rule::{Action, Home};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

impl<'r> Emitter<'_, 'r> {
    pub(super) fn pattern_sets(&self) -> TokenStream {
        let sets: Vec<_> = self.model.sets.iter().copied().filter(|&set| self.is_here(set)).collect();
        let items = sets.iter().map(|&set| {
            let (constant, name, docs, rules) = (constant(set), set.name(), documentation("", set), self.rules(Home::Set(set)));
            quote!(#docs pub static #constant: rewrite::PatternSet = rewrite::PatternSet { name: #name, rules: &[#(#rules),*] };)
        });
        let names = sets.iter().map(|&set| constant(set));
        let all = (!sets.is_empty()).then(|| {
            quote! {
                /// The pattern sets of this module.
                pub static PATTERN_SETS: &[&rewrite::PatternSet] = &[#(&#names),*];
            }
        });
        let choices =
            self.model.choices.iter().enumerate().filter(|each| !self.module.is_empty() && self.is_here(each.1.record));
        let choices = choices.map(|(index, choice)| {
            let (function, name) = (self.choice_function(index), member(choice.record.name()));
            let count = Literal::usize_unsuffixed(choice.cases[0].parameters.len());
quote!(pub(crate) const #name: fn([ir::Value; #count], &mut rewrite::Rewriter<'_>) -> rewrite::Outcome<ir::Value> = #function;)
        });
        quote!(#(#items)* #all #(#choices)*)
    }

    pub(super) fn choice_function(&self, index: usize) -> proc_macro2::Ident {
        let choice = &self.model.choices[index];
        let (count, body) = (Literal::usize_unsuffixed(choice.cases[0].parameters.len()), choice_body(self, choice));
        let signature =
            quote!((values: [ir::Value; #count], rw: &mut rewrite::Rewriter<'_>) -> rewrite::Outcome<ir::Value>);
        self.shared("choice", &body, |name| quote!(fn #name #signature { #body }))
    }

    fn rule_function(&self, body: TokenStream) -> proc_macro2::Ident {
        self.shared(
            "rule",
            &body,
            |name| quote!(fn #name(v0: ir::Op, rw: &mut rewrite::Rewriter<'_>) -> rewrite::Outcome { #body }),
        )
    }

    /// The user's rules for built-in sets and dialects, as sets with the names that the runtime knows those by.
    pub(super) fn additions(&self) -> Vec<TokenStream> {
        let mut homes = Vec::new();
        for rule in self.model.rules.iter().filter(|rule| rule.is_addition && self.module.is_empty()) {
            if !homes.contains(&rule.home) {
                homes.push(rule.home);
            }
        }
        let named = homes.into_iter().map(|home| match home {
            Home::Set(set) => (set.name(), self.rules_where(home, true)),
            Home::Folds(_) => ("fold", self.rules_where(home, true)),
            Home::Canonicalizations(_) => ("canonicalize", self.rules_where(home, true)),
        });
        let folders = self.added_ops().filter_map(|op| Some(("fold", vec![self.folder(op, op.folder.as_ref()?)])));
        named
            .chain(folders)
            .map(|(name, rules)| quote!(rewrite::PatternSet { name: #name, rules: &[#(#rules),*] }))
            .collect()
    }

    pub(super) fn rules(&self, home: Home<'r>) -> Vec<TokenStream> {
        self.rules_where(home, false)
    }

    fn rules_where(&self, home: Home<'r>, is_addition: bool) -> Vec<TokenStream> {
        let rules =
            self.model.rules.iter().filter(|rule| rule.home == home && rule.is_addition == is_addition).map(|rule| {
                let root = &self.model.ops[rule.root];
                let body = match &rule.action {
                    Action::Pattern(pattern) => rule_body(self, pattern),
                    Action::Native(call) => {
                        let arguments =
                            std::iter::once(self.handle(root, &quote!(v0))).chain(self.arguments(call, None));
                        self.invoke(&call.hook, arguments.chain([quote!(rw)]))
                    }
                };
                let (name, root, origin, function) =
                    (label(rule.record), self.descriptor(&root.path()), origin(rule.record), self.rule_function(body));
                let (benefit, converts, kind) = (rule.benefit, rule.converts, format_ident!("{}", format!("{:?}", rule.kind())));
                let (sketch, is_lenient) = (self.model.sketch(rule), rule.is_lenient);
                let sketched = (!sketch.is_empty() || is_lenient).then(|| quote!(.sketched(#sketch, #is_lenient)));
                let needs_constant = matches!(&rule.action, Action::Pattern(pattern) if pattern.source.needs_constant());
                let on_constants = needs_constant.then(|| quote!(.on_constants()));
                quote!(rewrite::Rule::new(#name, #root, #benefit, (rewrite::RuleKind::#kind, #converts), #origin, #function) #sketched #on_constants)
            });
        rules.collect()
    }

    pub(super) fn folder(&self, op: &Op<'_>, hook: &Hook) -> TokenStream {
        let call = self.invoke(hook, [self.handle(op, &quote!(v0)), quote!(rw)]);
        let function = self.rule_function(quote!(let folded = #call; rw.replace_folded(v0, folded)));
        let (name, root, origin) = (op.record.name(), self.descriptor(&op.path()), origin(op.record));
        quote!(rewrite::Rule::new(#name, #root, 0, (rewrite::RuleKind::Native, false), #origin, #function))
    }
}
