//! What keeps a launch from being executed at all, even under `--all`.

use std::collections::HashMap;
use std::rc::Rc;

use crate::program::capture::Obstacle;

/// Why the engine never began a launch. What stops it on the way, it reports itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hindrance {
    NotCaptured(Obstacle),
    /// What clang said.
    DoesNotCompile(Rc<str>),
    /// Why clang gave no verdict.
    CompilerFailed(Rc<str>),
    /// The source has no such kernel as clang reads it.
    NoSuchKernel,
    /// How the sizes or the arguments differ from what the kernel takes.
    DoesNotFit(Rc<str>),
    /// An earlier launch may have changed this program-scope variable.
    UnknownVariable(Rc<str>),
    /// What went wrong in clscope itself.
    OwnFailure(Rc<str>),
}

/// The launches of one kernel that met one hindrance.
pub struct Hindered {
    /// Absent if no recorded call made it.
    pub kernel: Option<Rc<str>>,
    /// As the first of them met it.
    pub hindrance: Hindrance,
    pub launches: u64,
}

/// Keeps one entry for each kernel and cause.
#[derive(Default)]
pub struct Hindrances {
    list: Vec<Hindered>,
    /// The places in the list, by kernel.
    places: HashMap<Option<Rc<str>>, Vec<usize>>,
}

impl Hindrance {
    /// Details may differ from launch to launch, and do not make another cause.
    fn has_cause_of(&self, other: &Hindrance) -> bool {
        match (self, other) {
            (Hindrance::NotCaptured(own), Hindrance::NotCaptured(others)) => own == others,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether every later launch of the kernel would meet it too.
    pub(super) fn is_lasting(&self) -> bool {
        use Hindrance::*;
        matches!(
            self,
            DoesNotCompile(_) | CompilerFailed(_) | NoSuchKernel | OwnFailure(_)
        )
    }
}

impl Hindrances {
    pub fn add(&mut self, kernel: Option<Rc<str>>, hindrance: Hindrance) {
        let places = self.places.entry(kernel.clone()).or_default();
        let is_same = |place: &&usize| self.list[**place].hindrance.has_cause_of(&hindrance);
        match places.iter().find(is_same) {
            Some(&place) => self.list[place].launches += 1,
            None => {
                places.push(self.list.len());
                self.list.push(Hindered {
                    kernel,
                    hindrance,
                    launches: 1,
                });
            }
        }
    }

    pub fn into_list(self) -> Vec<Hindered> {
        self.list
    }
}
