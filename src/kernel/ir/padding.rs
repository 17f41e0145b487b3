//! Which bytes of a struct or an array may rightly be unset when it is copied.
//!
//! The IR cannot say: clang writes some padding as arrays of bytes, and a union as one of its
//! members. So a struct is looked up in the debug information. In doubt, a byte counts as padding.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::Module;
use super::debug::{DebugInfo, Node, field, text_field};
use super::source_type::{SourceMember, SourceShape, SourceType};
use super::types::{Field, Shape, Type};

/// What clang calls a struct or a union that has no name, not even through a typedef.
const ANONYMOUS: &str = "anon";

/// Sorted ranges of bytes, no two of which touch.
type Gaps = Rc<[Range<u64>]>;

/// What has been worked out for one module. Each struct is worked out once, however often it is
/// nested.
#[derive(Default)]
pub struct Paddings {
    /// The structs, unions and typedefs of each name.
    declarations: OnceCell<HashMap<String, Vec<Node>>>,
    by_ir_name: RefCell<HashMap<String, Gaps>>,
    /// By the address of the members, which the debug information keeps alive.
    by_members: RefCell<HashMap<usize, Gaps>>,
}

impl Module<'_> {
    /// The bytes of a struct or an array that may rightly be unset when all its fields are set, in
    /// their order. In a union, those are all that some member leaves out.
    pub fn padding(&self, ty: &Type) -> Vec<Range<u64>> {
        self.gaps_in(ty).to_vec()
    }

    fn gaps_in(&self, ty: &Type) -> Gaps {
        let size = ty.size as u64;
        match &ty.shape {
            Shape::Vector { length, element } => tail((length * element.size) as u64, size),
            Shape::Array { element } => repeated(&self.gaps_in(element), element.size as u64, size),
            Shape::Struct(fields) => {
                let Some(name) = &ty.ir_name else {
                    return self.gaps_between(fields, size);
                };
                if let Some(known) = self.paddings.by_ir_name.borrow().get(name) {
                    return known.clone();
                }
                let gaps = match self.declared_gaps(name, size) {
                    Some(gaps) => gaps,
                    None if name.contains("union.") => tail(0, size),
                    None => self.gaps_between(fields, size),
                };
                let mut known = self.paddings.by_ir_name.borrow_mut();
                known.insert(name.clone(), gaps.clone());
                gaps
            }
            _ => Gaps::default(),
        }
    }

    /// For a struct of which only the IR is known, where any array of bytes may be padding.
    fn gaps_between(&self, fields: &[Field], size: u64) -> Gaps {
        let parts = fields.iter().map(|Field { offset, ty }| {
            let gaps = match &ty.shape {
                Shape::Array { element } if element.size == 1 => tail(0, ty.size as u64),
                _ => self.gaps_in(ty),
            };
            (*offset as u64, ty.size as u64, gaps)
        });
        gaps_of_struct(parts, size)
    }

    /// `ir_name` is as in `%struct.pair.3`. Types of several scopes may fit it, and then a gap in
    /// any of them counts.
    fn declared_gaps(&self, ir_name: &str, size: u64) -> Option<Gaps> {
        let mut words = ir_name.trim_matches(['%', '"']).split('.');
        let (is_union, name) = (words.next()? == "union", words.next()?);
        let declarations = &self.paddings.declarations;
        let nodes = declarations.get_or_init(|| declarations_in(&self.debug));
        let types = nodes.get(name)?.iter();
        let types = types.filter_map(|node| self.debug.source_type(*node));
        let fitting = types.filter(|ty| match ty.shape {
            SourceShape::Struct(_) => !is_union && ty.size == size,
            SourceShape::Union(_) => is_union && ty.size == size,
            _ => false,
        });
        let gaps: Vec<Gaps> = fitting.map(|ty| self.gaps_in_declared(&ty)).collect();
        let all = gaps.iter().flat_map(|gaps| gaps.iter().cloned());
        (!gaps.is_empty()).then(|| merged(all.collect(), size))
    }

    fn gaps_in_declared(&self, ty: &SourceType) -> Gaps {
        match &ty.shape {
            SourceShape::Vector { scalar, length } => {
                tail(length.saturating_mul(scalar.size()), ty.size)
            }
            SourceShape::Array { element, length } if *length > 0 => {
                repeated(&self.gaps_in_declared(element), element.size, ty.size)
            }
            SourceShape::Struct(members) | SourceShape::Union(members) => {
                let key = members.as_ptr() as usize;
                if let Some(known) = self.paddings.by_members.borrow().get(&key) {
                    return known.clone();
                }
                let gaps = self.gaps_in_record(ty, members);
                let mut known = self.paddings.by_members.borrow_mut();
                known.insert(key, gaps.clone());
                gaps
            }
            _ => Gaps::default(),
        }
    }

    fn gaps_in_record(&self, ty: &SourceType, members: &[SourceMember]) -> Gaps {
        let inside = members.iter().filter(|member| member.ty.size <= ty.size);
        let parts = inside
            .map(|SourceMember { offset, ty, .. }| (*offset, ty.size, self.gaps_in_declared(ty)));
        if matches!(ty.shape, SourceShape::Struct(_)) || members.is_empty() {
            return gaps_of_struct(parts, ty.size);
        }
        let each_alone = parts.flat_map(|part| gaps_of_struct([part], ty.size).to_vec());
        merged(each_alone.collect(), ty.size)
    }
}

fn declarations_in(debug: &DebugInfo) -> HashMap<String, Vec<Node>> {
    let mut declarations: HashMap<String, Vec<Node>> = HashMap::new();
    for (node, text) in debug.nodes_mentioning("Type(tag: ") {
        let tags = [
            "DW_TAG_structure_type",
            "DW_TAG_union_type",
            "DW_TAG_typedef",
        ];
        if field(text, "tag").is_some_and(|tag| tags.contains(&tag)) {
            let name = text_field(text, "name").unwrap_or_else(|| ANONYMOUS.to_owned());
            declarations.entry(name).or_default().push(node);
        }
    }
    declarations
}

/// Each part has its offset, its size and its own gaps. The offsets rise.
fn gaps_of_struct(parts: impl IntoIterator<Item = (u64, u64, Gaps)>, size: u64) -> Gaps {
    let mut gaps = Vec::new();
    let mut covered_to = 0;
    for (offset, length, inner) in parts {
        gaps.push(covered_to..offset);
        gaps.extend(shifted(&inner, offset));
        covered_to = covered_to.max(offset + length);
    }
    gaps.push(covered_to..size);
    merged(gaps, size)
}

/// The gaps of an array of `size` bytes, from those of its element.
fn repeated(element: &[Range<u64>], stride: u64, size: u64) -> Gaps {
    match element {
        [] => Gaps::default(),
        [whole] if *whole == (0..stride) => tail(0, size),
        _ => {
            let starts = (0..size).step_by(stride as usize);
            let gaps = starts.flat_map(|start| shifted(element, start));
            merged(gaps.collect(), size)
        }
    }
}

fn tail(start: u64, size: u64) -> Gaps {
    merged(std::iter::once(start..size).collect(), size)
}

fn shifted(gaps: &[Range<u64>], by: u64) -> impl Iterator<Item = Range<u64>> {
    gaps.iter().map(move |gap| gap.start + by..gap.end + by)
}

/// The ranges as gaps, within `size` bytes.
fn merged(mut ranges: Vec<Range<u64>>, size: u64) -> Gaps {
    ranges.sort_by_key(|range| range.start);
    let mut gaps: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        let range = range.start..range.end.min(size);
        match gaps.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => gaps.push(range),
        }
    }
    gaps.into()
}
