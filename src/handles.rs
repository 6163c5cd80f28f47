//! The parts of generated handles that are the same for every op, type, attribute and enum.

#[doc(hidden)]
#[macro_export]
macro_rules! op_handle {
    ($name:ident, $def:ident) => {
        impl $crate::ir::OpClass for $name {
            #[inline]
            fn def() -> &'static $crate::ir::OpDef {
                &$def
            }

            #[inline]
            fn wrap(op: $crate::ir::Op) -> Self {
                Self(op)
            }
        }

        impl From<$name> for $crate::ir::Op {
            #[inline]
            fn from(op: $name) -> Self {
                op.0
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! adaptor {
    ($op:ident, $name:ident, $($field:ident: $ty:ty),*) => {
        #[doc = concat!("The operands of a [`", stringify!($op), "`], converted.")]
        #[non_exhaustive]
        pub struct $name {
            $(#[doc = "The converted operand."] pub $field: $ty),*
        }

        impl $op {
            /// Its operands, as the running conversion has converted them.
            #[inline]
            pub fn adaptor(self, rewriter: &mut $crate::rewrite::Rewriter<'_>) -> $crate::rewrite::Outcome<$name> {
                let group = &mut 0;
                Ok($name { $($field: rewriter.adapt(self.0, group)?),* })
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! parametric_handle {
    ($name:ident, $def:ident, $wrapped:ident, $unwrap:ident) => {
        impl $name {
            /// The handle of `instance`, if it is of this kind.
            #[inline]
            pub fn cast(instance: $crate::ir::$wrapped) -> Option<Self> {
                instance.params_of(&$def).map(|_| Self(instance))
            }

            /// What the handle wraps.
            #[inline]
            pub fn $unwrap(self) -> $crate::ir::$wrapped {
                self.0
            }

            /// Checks the parameters against the record's constraints and verifier.
            #[inline]
            pub fn check(self) -> Result<Self, String> {
                $def.check(self.0.into(), self.params()).map(|()| self)
            }

            #[inline]
            fn params(self) -> &'static [Option<$crate::ir::Attr>] {
                self.0.params_of(&$def).expect("a handle wraps its own kind")
            }
        }

        impl From<$name> for $crate::ir::$wrapped {
            #[inline]
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        impl std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! codec_of {
    ($name:ident, $decode:expr, $encode:expr) => {
        impl $crate::ir::codec::Codec for $name {
            type Value = Self;
            type Input<'a> = Self;

            #[inline]
            fn decode(attr: $crate::ir::Attr) -> Option<Self> {
                $decode(attr)
            }

            #[inline]
            fn encode(value: Self) -> $crate::ir::Attr {
                $encode(value)
            }
        }

        impl $crate::rewrite::IntoOutcome for $name {
            type Value = Self;

            #[inline]
            fn outcome(self) -> $crate::rewrite::Outcome<Self> {
                Ok(self)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! type_handle {
    ($name:ident, $def:ident) => {
        $crate::parametric_handle!($name, $def, Type, ty);
        $crate::codec_of!($name, |attr: $crate::ir::Attr| Self::cast(attr.as_type()?), |it: Self| it.0.into());
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! attr_handle {
    ($name:ident, $def:ident) => {
        $crate::parametric_handle!($name, $def, Attr, attr);
        $crate::codec_of!($name, Self::cast, Self::attr);

        impl $crate::text::Spelling for $name {
            #[inline]
            fn parse(parser: &mut $crate::text::Parser<'_>) -> $crate::text::Parsed<$crate::ir::Attr> {
                parser.parametric_attr(&$def)
            }

            #[inline]
            fn print(attr: $crate::ir::Attr, printer: &mut $crate::text::Printer<'_>) {
                printer.parameters(attr);
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! enum_handle {
    ($name:ident, $def:ident, $($case:ident $value:literal $start:literal $end:literal)*) => {
        impl $name {
            $(#[doc = concat!("The case with the value ", $value, ".")] pub const $case: Self = Self($value);)*
            const CASES: &'static [(u32, u16, u16)] = &[$(($value, $start, $end)),*];
        }

        $crate::codec_of!($name, <Self as $crate::ir::Enum>::from_attr, <Self as $crate::ir::Enum>::attr);

        impl $crate::ir::Enum for $name {
            #[inline]
            fn def() -> &'static $crate::ir::EnumDef {
                &$def
            }

            #[inline]
            fn from_value(value: u32) -> Self {
                Self(value)
            }

            #[inline]
            fn value(self) -> u32 {
                self.0
            }
        }

        impl $crate::text::Spelling for $name {
            #[inline]
            fn parse(parser: &mut $crate::text::Parser<'_>) -> $crate::text::Parsed<$crate::ir::Attr> {
                $crate::text::format::parse_enum(&$def, parser)
            }

            #[inline]
            fn print(attr: $crate::ir::Attr, printer: &mut $crate::text::Printer<'_>) {
                $crate::text::format::print_enum(&$def, attr, printer);
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&$def.spell(self.0))
            }
        }

        impl std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! enum_cases {
    ($name:ident, $cases:ident, $($case:ident)*) => {
        #[doc = concat!("The cases of [`", stringify!($name), "`], for a `match` that the compiler checks.")]
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum $cases {
            $(#[doc = concat!("[`", stringify!($name), "::", stringify!($case), "`]")] $case),*
        }

        impl $name {
            /// Its case. Panics for a number that has none, which neither text nor verified IR can hold.
            #[inline]
            pub fn case(self) -> $cases {
                match self {
                    $(Self::$case => $cases::$case,)*
                    _ => panic!("{self} is no case of {}", stringify!($name)),
                }
            }
        }

        impl From<$cases> for $name {
            #[inline]
            fn from(case: $cases) -> Self {
                match case {
                    $($cases::$case => Self::$case),*
                }
            }
        }
    };
}

/// Includes the code that the build script generated for a module: its path after `opwright::`, with dots.
macro_rules! generated {
    ($module:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $module, ".rs"));
    };
}
pub(crate) use generated;
