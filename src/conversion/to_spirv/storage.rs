//! `--map-memref-spirv-storage-class`: from numbered and `gpu` memory spaces to storage classes.

use super::MapMemrefStorageClassOptions;
use crate::dialect::gpu::AddressSpace;
use crate::dialect::memref::{memory_space, with_memory_space};
use crate::dialect::spirv::{Capability, StorageClass as Class, TARGET_ENV, TargetEnv};
use crate::ir::{Attr, AttrKind, Body, Diagnostic, Enum, Op, Region, Type, TypeKind, Verdict};
use crate::rewrite::Anchor;
use rustc_hash::FxHashMap;
use std::str::FromStr;

/// Whose numbering of memory spaces applies.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Client {
    Vulkan,
    OpenCl,
}

impl FromStr for Client {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Client, Self::Err> {
        match text {
            "vulkan" => Ok(Client::Vulkan),
            "opencl" => Ok(Client::OpenCl),
            _ => Err("expected vulkan or opencl"),
        }
    }
}

impl Client {
    pub(super) fn of(env: &TargetEnv) -> Option<Client> {
        if env.has(Capability::Kernel) {
            Some(Client::OpenCl)
        } else {
            env.has(Capability::Shader).then_some(Client::Vulkan)
        }
    }

    pub(super) fn class(self, space: Option<Attr>) -> Option<Class> {
        let number = match space.map(|space| (space, AddressSpace::from_attr(space))) {
            None | Some((_, Some(AddressSpace::Global))) => 0,
            Some((_, Some(AddressSpace::Workgroup))) => 3,
            Some((_, Some(_))) => 6,
            Some((other, None)) => return Class::from_attr(other).or_else(|| self.numbered(other.as_uint()?)),
        };
        self.numbered(number)
    }

    fn numbered(self, number: u64) -> Option<Class> {
        Some(match (number, self) {
            (0, Client::Vulkan) => Class::StorageBuffer,
            (0, Client::OpenCl) => Class::CrossWorkgroup,
            (1, _) => Class::Generic,
            (3, _) => Class::Workgroup,
            (4, Client::Vulkan) => Class::Uniform,
            (4, Client::OpenCl) | (8, Client::Vulkan) => Class::UniformConstant,
            (5, _) => Class::Private,
            (6, _) => Class::Function,
            (7, Client::Vulkan) => Class::PushConstant,
            (7, Client::OpenCl) | (12, Client::Vulkan) => Class::Image,
            (9, Client::Vulkan) => Class::Input,
            (10, Client::Vulkan) => Class::Output,
            (11, Client::Vulkan) => Class::PhysicalStorageBuffer,
            _ => return None,
        })
    }
}

pub(super) struct Mapper {
    client: Client,
    known: FxHashMap<Type, Type>,
}

impl Mapper {
    pub(super) fn new(client: Client) -> Mapper {
        Mapper { client, known: FxHashMap::default() }
    }

    fn types(&mut self, types: &[Type]) -> Result<Vec<Type>, String> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    pub(super) fn ty(&mut self, ty: Type) -> Result<Type, String> {
        if ty.is_scalar() {
            return Ok(ty);
        }
        if let Some(&mapped) = self.known.get(&ty) {
            return Ok(mapped);
        }
        let mapped = match *ty.kind() {
            TypeKind::MemRef { element, .. } => {
                let class = self
                    .client
                    .class(memory_space(ty))
                    .ok_or_else(|| format!("has the type '{ty}', whose memory space has no storage class"))?;
                with_memory_space(ty.with_element(self.ty(element)?), Some(class.attr()))
            }
            TypeKind::Function { inputs, results } => Type::function(&self.types(inputs)?, &self.types(results)?),
            TypeKind::Tuple(types) => Type::get(TypeKind::Tuple(&self.types(types)?)),
            _ => ty,
        };
        self.known.insert(ty, mapped);
        Ok(mapped)
    }

    fn attr(&mut self, attr: Attr) -> Result<Attr, String> {
        Ok(match *attr.kind() {
            AttrKind::Type(ty) => self.ty(ty)?.into(),
            AttrKind::Array(items) => {
                Attr::array(&items.iter().map(|&item| self.attr(item)).collect::<Result<Vec<_>, _>>()?)
            }
            _ => attr,
        })
    }

    fn arguments(&mut self, region: Region, body: &mut Body) -> Result<(), String> {
        let arguments: Vec<_> = region.blocks(body).flat_map(|block| block.arguments(body)).copied().collect();
        arguments.into_iter().try_for_each(|value| self.ty(value.ty(body)).map(|ty| body.set_type(value, ty)))
    }

    fn op(&mut self, op: Op, body: &mut Body) -> Result<(), String> {
        for value in op.results(body) {
            if !value.ty(body).is_scalar() {
                body.set_type(value, self.ty(value.ty(body))?);
            }
        }
        for index in 0..op.regions(body).len() {
            self.arguments(op.regions(body)[index], body)?;
        }
        let holds_types = |attr: &Attr| matches!(attr.kind(), AttrKind::Type(_) | AttrKind::Array(_));
        for index in 0..op.def(body).attrs.len() {
            if let Some(attr) = op.attr_at(index, body).filter(holds_types) {
                body.set_attr_at(op, index, Some(self.attr(attr)?));
            }
        }
        for &(name, attr) in op.extra_attrs(body) {
            if holds_types(&attr) {
                body.set_attr(op, name.as_str(), self.attr(attr)?);
            }
        }
        Ok(())
    }
}

pub(super) fn map(client: Client, anchor: &mut Anchor<'_>) -> Verdict {
    let (mut mapper, body) = (Mapper::new(client), &mut *anchor.body);
    mapper.arguments(Region::ROOT, body)?;
    body.walk()
        .into_iter()
        .try_for_each(|op| mapper.op(op, body).map_err(|message| Diagnostic::from(message).or_at(op, body)))?;
    anchor.for_each_nested(|inner| map(client, inner))
}

pub(super) fn run(options: &MapMemrefStorageClassOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let stated = anchor.outer.inherited_attr(anchor.op, TARGET_ENV).and_then(TargetEnv::from_attr);
    let client = stated.as_ref().and_then(Client::of).unwrap_or(options.client_api);
    if let Some(ty) = anchor.op.attr("function_type", anchor.outer) {
        anchor.set_attr("function_type", Mapper::new(client).attr(ty)?);
    }
    map(client, anchor)
}
