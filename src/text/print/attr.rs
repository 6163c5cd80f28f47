//! Writes attributes in their generic syntax.

use super::Printer;
use crate::ir::{AffineExpr, AffineMap, AffineOp, Attr, AttrKind, EnumStorage, FloatKind, Name, ParametricDef};
use crate::ir::{Type, Value};

impl Printer<'_> {
    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        match *attr.kind() {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Integer { ty: Type::I1, .. } => self.number(attr),
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } => self.number(attr).text(" : ").ty(ty),
            AttrKind::String(text) => self.string(text.as_str()),
            AttrKind::Bytes(bytes) => self.bytes(bytes),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Array(items) => self.text("[").list(items, |&item, p| p.brief_attr(item)).text("]"),
            AttrKind::Dictionary(entries) => self.dictionary(entries),
            AttrKind::SymbolRef(path) => path
                .iter()
                .enumerate()
                .fold(self, |p, (index, &name)| p.text(if index > 0 { "::" } else { "" }).symbol(name)),
            AttrKind::Dense { ty, bits } => {
                let shape = if bits.len() > 1 { ty.shape().unwrap_or(&[]) } else { &[] };
                self.text("dense<").dense(bits, shape, ty.element()).text("> : ").ty(ty)
            }
            AttrKind::DenseArray { element, values } => {
                self.text("array<").ty(element).text(if values.is_empty() { "" } else { ": " });
                self.list(values, |&value, p| p.scalar(value as u64, element)).text(">")
            }
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[").list(strides, |&stride, p| p.size(stride)).text("]");
                if offset == 0 { self.text(">") } else { self.text(", offset: ").size(offset).text(">") }
            }
            AttrKind::AffineMap(map) => self.text("affine_map<").bare_affine_map(map).text(">"),
            AttrKind::IntegerSet { constraints, is_equality } => {
                self.text("affine_set<").affine_inputs(constraints).text(" : (");
                self.list(constraints.results.iter().zip(is_equality), |(expr, &is_equality), p| {
                    p.affine_expr(expr, 0, None).text(if is_equality { " == 0" } else { " >= 0" })
                });
                self.text(")>")
            }
            AttrKind::FileLocation { file, line, column } => {
                self.text("loc(").string(file.as_str()).text(":").integer(line).text(":").integer(column).text(")")
            }
            AttrKind::Enum { def, value } => {
                match def.name.split_once('.').filter(|_| def.storage == EnumStorage::Bare) {
                    Some((dialect, mnemonic)) => self.text("#").text(dialect).text("<").text(mnemonic).text(" "),
                    None => self.text("#").text(def.name).text("<"),
                };
                self.enum_value(def, value).text(">")
            }
            AttrKind::Dialect { def, .. } => self.qualified("#", def, attr),
            AttrKind::Opaque { text, ty } => {
                ty.into_iter().fold(self.text(text.as_str()), |p, ty| p.text(" : ").ty(ty))
            }
        }
    }

    /// Writes an attribute, without the type of an `i64`, which is what a bare integer means.
    pub fn brief_attr(&mut self, attr: Attr) -> &mut Self {
        if matches!(attr.kind(), AttrKind::Integer { ty: Type::I64, .. }) { self.number(attr) } else { self.attr(attr) }
    }

    /// Writes a number without its type.
    pub fn number(&mut self, attr: Attr) -> &mut Self {
        match *attr.kind() {
            AttrKind::Integer { ty: Type::I1, value } => self.text(if value == 0 { "false" } else { "true" }),
            AttrKind::Integer { ty, value } if value < 0 && ty.is_unsigned() => self.text(&(value as u128).to_string()),
            AttrKind::Integer { value, .. } => self.integer(value),
            AttrKind::Float { ty, bits } => self.scalar(bits, ty),
            _ => self.attr(attr),
        }
    }

    pub(crate) fn scalar(&mut self, bits: u64, ty: Type) -> &mut Self {
        let shift = 64 - ty.storage_width().unwrap_or(64).clamp(1, 64);
        match ty.float_kind() {
            Some(kind) => self.float(bits, kind),
            None if ty == Type::I1 => self.text(if bits == 0 { "false" } else { "true" }),
            None if ty.is_unsigned() => self.integer(bits),
            None => self.integer((bits as i64) << shift >> shift),
        }
    }

    /// Six decimals where they are enough, as MLIR has it; else the shortest that reads back; else the bits.
    fn float(&mut self, bits: u64, kind: FloatKind) -> &mut Self {
        let Some(value) = kind.decode(bits).filter(|value| value.is_finite()) else {
            return self.text(&format!("0x{bits:0width$X}", width = kind.width().div_ceil(4) as usize));
        };
        let reads_back = |text: &String| text.parse().ok().and_then(|value| kind.encode(value)) == Some(bits);
        let text = Some(format!("{value:.6e}"))
            .filter(reads_back)
            .or_else(|| Some(format!("{:e}", value as f32)).filter(reads_back));
        let text = text.unwrap_or_else(|| format!("{value:e}"));
        let (digits, exponent) = text.split_once('e').expect("a finite number is written with an exponent");
        let (sign, exponent) = exponent.strip_prefix('-').map_or(("e+", exponent), |exponent| ("e-", exponent));
        self.text(digits).text(if digits.contains('.') { "" } else { ".0" });
        self.text(sign).text(if exponent.len() < 2 { "0" } else { "" }).text(exponent)
    }

    fn dense(&mut self, bits: &[u64], shape: &[i64], element: Type) -> &mut Self {
        match (shape, bits) {
            (_, []) => self,
            ([], [first, ..]) => self.scalar(*first, element),
            ([outer, inner @ ..], _) => {
                let rows = bits.chunks((bits.len() / (*outer).max(1) as usize).max(1));
                self.text("[").list(rows, |row, p| p.dense(row, inner, element)).text("]")
            }
        }
    }

    /// Writes ` {name = attribute, ...}`, or nothing if there are no entries.
    pub fn attr_dict(&mut self, entries: &[(Name, Attr)]) -> &mut Self {
        if entries.is_empty() { self } else { self.text(" ").dictionary(entries) }
    }

    pub(super) fn dictionary(&mut self, entries: &[(Name, Attr)]) -> &mut Self {
        self.text("{").list(entries, |&(name, attr), p| {
            p.keyword_or_string(name.as_str());
            if matches!(attr.kind(), AttrKind::Unit) { p } else { p.text(" = ").attr(attr) }
        });
        self.text("}")
    }

    /// Writes `!dialect.mnemonic<...>`, or `!dialect<mnemonic ...>` where the parameters have no angle brackets.
    pub(super) fn qualified(&mut self, sigil: &str, def: &ParametricDef, instance: Attr) -> &mut Self {
        let dot = self.text(sigil).out.len() + def.name.find('.').unwrap_or(0);
        let start = self.text(def.name).out.len();
        let parameters =
            str::from_utf8(&self.parameters(instance).out.as_bytes()[start..]).expect("it starts after a name");
        let has_type = def.params.last().is_some_and(|last| last.name == "own_type");
        if parameters.is_empty() || parameters.starts_with('<') && (has_type || parameters.ends_with('>')) {
            return self;
        }
        if parameters.starts_with(|c: char| c.is_alphanumeric() || "_$.".contains(c)) {
            self.out.replace_range(start..start, " ");
        }
        self.out.replace_range(dot..dot + 1, "<");
        self.text(">")
    }

    fn affine_inputs(&mut self, map: &AffineMap) -> &mut Self {
        self.text("(").list(0..map.dims, |dim, p| p.text("d").integer(dim)).text(")");
        if map.symbols > 0 {
            self.text("[").list(0..map.symbols, |symbol, p| p.text("s").integer(symbol)).text("]");
        }
        self
    }

    pub(crate) fn bare_affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.affine_inputs(map).text(" -> (").list(&map.results, |result, p| p.affine_expr(result, 0, None)).text(")")
    }

    /// `tightness` is that of the operator around: 0 for none, 1 for a sum's right side or a product's left, else 2.
    /// `values` are those to write for the dimensions and for the symbols.
    pub(crate) fn affine_expr(
        &mut self,
        expr: &AffineExpr,
        tightness: u8,
        values: Option<(&[Value], &[Value])>,
    ) -> &mut Self {
        let (op, left, right) = match (expr, values) {
            (AffineExpr::Dim(dim), None) => return self.text("d").integer(*dim),
            (AffineExpr::Symbol(symbol), None) => return self.text("s").integer(*symbol),
            (AffineExpr::Dim(dim), Some((dims, _))) => return self.value(dims[*dim as usize]),
            (AffineExpr::Symbol(at), Some((_, all))) => return self.text("symbol(").value(all[*at as usize]).text(")"),
            (AffineExpr::Constant(value), _) => return self.integer(*value),
            (AffineExpr::Binary(op, left, right), _) => (op, left, right),
        };
        let (own, spelling) = match op {
            AffineOp::Add => (0, " + "),
            AffineOp::Mul => (1, " * "),
            AffineOp::Mod => (1, " mod "),
            AffineOp::FloorDiv => (1, " floordiv "),
            AffineOp::CeilDiv => (1, " ceildiv "),
        };
        let (open, close) = if own < tightness { ("(", ")") } else { ("", "") };
        self.text(open).affine_expr(left, own, values).text(spelling).affine_expr(right, own + 1, values).text(close)
    }
}
