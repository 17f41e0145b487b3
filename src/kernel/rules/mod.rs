//! One file a rule. `tests/kernels` holds cases where each fires and twins where it does not.

pub mod divergent_barrier;
pub mod local_memory_limit;
mod misaligned_access;
pub mod missing_fp64;
pub mod not_checked;
mod out_of_bounds;
mod wording;
pub mod work_group_limit;

use super::analyse::Access;
use super::ir::Module;
use super::ir::debug::{Location, Node};
use crate::finding::{About, Finding, Severity};

pub const ALL: [&About; 7] = [
    &misaligned_access::ABOUT,
    &out_of_bounds::ABOUT,
    &divergent_barrier::ABOUT,
    &local_memory_limit::ABOUT,
    &work_group_limit::ABOUT,
    &missing_fp64::ABOUT,
    &not_checked::ABOUT,
];

pub const ON_ACCESS: [fn(&Access, &Module) -> Option<Fault>; 2] =
    [out_of_bounds::judge, misaligned_access::judge];

/// A finding with its places in the source.
#[derive(Clone, Default)]
pub struct Fault {
    pub finding: Finding,
    pub location: Location,
    /// What is said under the line itself.
    pub label: String,
    /// Declarations and branches that bear on it.
    pub related: Vec<(Location, String)>,
    /// From the kernel inwards: each function, with the call that entered it.
    pub chain: Vec<(String, Option<Location>)>,
    /// A signed type that the line may name as unsigned, since the IR keeps no sign.
    pub type_name: Option<String>,
}

impl Fault {
    fn new(about: &About, severity: Severity, message: String, label: String) -> Fault {
        Fault {
            finding: Finding {
                id: about.id,
                ..Finding::new(severity, message)
            },
            label,
            ..Fault::default()
        }
    }

    fn advise(self, advice: impl Into<String>) -> Fault {
        Fault {
            finding: self.finding.advise(advice),
            ..self
        }
    }

    pub fn call_chain(&self) -> Option<String> {
        let link = |(name, call): &(String, Option<Location>)| match call {
            Some(call) => format!("{name} (called at {}:{})", call.file.display(), call.line),
            None => format!("kernel {name}"),
        };
        (self.chain.len() > 1).then(|| {
            format!(
                "call chain: {}",
                self.chain.iter().map(link).collect::<Vec<_>>().join(" -> ")
            )
        })
    }

    /// Copies into the finding what its JSON needs of the places.
    pub fn complete_finding(&mut self) {
        let related = self
            .related
            .iter()
            .map(|(place, label)| format!("{}:{}: {label}", place.file.display(), place.line));
        self.finding.evidence = Some(self.label.clone())
            .filter(|label| !label.is_empty())
            .into_iter()
            .chain(related)
            .chain(self.call_chain())
            .collect();
        self.finding.file = Some(self.location.file.to_string_lossy().into_owned());
        [self.finding.line, self.finding.column] = [self.location.line, self.location.column]
            .map(|number| Some(number).filter(|number| *number > 0));
    }

    pub fn placed(mut self, module: &Module, node: Node, stack: &[(usize, Node)]) -> Fault {
        let of_function = || {
            module
                .debug
                .location(module.functions[stack.last()?.0].node())
        };
        self.location = module
            .debug
            .location(node)
            .filter(|location| location.line > 0)
            .or_else(of_function)
            .unwrap_or_default();
        self.chain = stack
            .iter()
            .map(|(function, call)| {
                (
                    module.functions[*function].name.to_owned(),
                    module.debug.location(*call).filter(|_| *call != 0),
                )
            })
            .collect();
        self
    }
}
