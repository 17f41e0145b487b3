//! Compiles each distinct build once, whichever process makes it and however often.
//!
//! Clang starts while the driver builds, but only for a few programs that have not yet been
//! launched, since some applications build dozens that they never use. Any other waits for its
//! first launch, with copies of the headers that the driver saw.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use super::by_object::ByObject;
use super::hindrance::Hindrance;
use crate::kernel::build::{Build, Compiled, Unit};
use crate::kernel::clang::Clang;
use crate::kernel::{DoesNotCompile, Examiner};
use crate::program::ledger::{Recipe, Source};
use crate::report::Answers;

/// How many programs may be compiled that no launch has asked for.
const MAX_AHEAD: usize = 3;
/// Beyond this much IR, the programs that were used longest ago are dropped until they are needed.
const MAX_IR_BYTES: usize = 96 << 20;

/// Stands for one distinct build.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProgramId(usize);

/// All the builds of a run.
pub struct Programs {
    clang: Arc<Clang>,
    list: Vec<Program>,
    /// By a hash of their texts and options.
    alike: HashMap<u64, Vec<ProgramId>>,
    hasher: RandomState,
    units: ByObject<Source, Unit>,
    ids: ByObject<Recipe, ProgramId>,
    /// How many are in `State::Compiling`.
    ahead: usize,
    /// Those in `State::Ready`, with the bytes of their IR. The one used last comes last.
    ready: Vec<(ProgramId, usize)>,
}

struct Program {
    build: Arc<Build>,
    state: State,
}

enum State {
    Waiting,
    Compiling(JoinHandle<Result<Compiled>>),
    Ready(Box<Examiner>),
    Hindered(Hindrance),
}

impl Programs {
    pub fn new(clang: Clang) -> Programs {
        Programs {
            clang: Arc::new(clang),
            list: Vec::new(),
            alike: HashMap::new(),
            hasher: RandomState::new(),
            units: ByObject::default(),
            ids: ByObject::default(),
            ahead: 0,
            ready: Vec::new(),
        }
    }

    /// Absent if a part has no source. The first call reads the headers.
    pub fn identify(&mut self, recipe: &Rc<Recipe>, device: &Rc<Answers>) -> Option<ProgramId> {
        if let Some(id) = self.ids.get(recipe, device) {
            return Some(*id);
        }
        let sources = recipe.sources().ok()?;
        let units = sources
            .iter()
            .map(|source| self.unit(source, device).clone());
        let build = Build::new(units.collect(), device);

        let texts = sources.iter().map(|source| (&source.text, &source.options));
        let hash = self.hasher.hash_one(Vec::from_iter(texts));
        let alike = self.alike.entry(hash).or_default();
        let known = alike.iter().find(|id| *self.list[id.0].build == build);
        let id = known.copied().unwrap_or(ProgramId(self.list.len()));
        if known.is_none() {
            alike.push(id);
            self.list.push(Program {
                build: Arc::new(build),
                state: State::Waiting,
            });
        }
        Some(*self.ids.entry(recipe, device, || id))
    }

    /// Copies the headers of its sources, unless that was done before.
    pub fn keep_headers(&mut self, recipe: &Recipe, device: &Rc<Answers>) {
        for source in recipe.parts.iter().flatten() {
            self.unit(source, device);
        }
    }

    fn unit(&mut self, source: &Rc<Source>, device: &Rc<Answers>) -> &Unit {
        let make = || unit_with_headers(source, device, &self.clang);
        self.units.entry(source, device, make)
    }

    /// Begins to compile it on a thread of its own, unless too many are ahead of their launches.
    pub fn compile_ahead(&mut self, id: ProgramId) {
        let program = &mut self.list[id.0];
        if self.ahead == MAX_AHEAD || !matches!(program.state, State::Waiting) {
            return;
        }
        let (clang, build) = (self.clang.clone(), program.build.clone());
        let compile = move || Compiled::new(&clang, &build);
        // With no thread to spare, it is compiled when it is needed.
        if let Ok(thread) = std::thread::Builder::new().spawn(compile) {
            program.state = State::Compiling(thread);
            self.ahead += 1;
        }
    }

    /// Waits for the compiler, if need be.
    pub fn examiner(&mut self, id: ProgramId) -> Result<&mut Examiner, Hindrance> {
        let program = &mut self.list[id.0];
        program.state = match std::mem::replace(&mut program.state, State::Waiting) {
            State::Waiting => State::after(Compiled::new(&self.clang, &program.build)),
            State::Compiling(thread) => {
                self.ahead -= 1;
                let compiled = thread.join();
                State::after(compiled.unwrap_or_else(|_| Err(anyhow!("clscope has failed"))))
            }
            settled => settled,
        };
        if let State::Ready(examiner) = &program.state {
            let bytes = examiner.compiled().ir().len();
            self.note_use(id, bytes);
        }
        match &mut self.list[id.0].state {
            State::Ready(examiner) => Ok(examiner),
            State::Hindered(hindrance) => Err(hindrance.clone()),
            State::Waiting | State::Compiling(_) => unreachable!("it has just been compiled"),
        }
    }

    /// Drops others to make room for it.
    fn note_use(&mut self, id: ProgramId, ir_bytes: usize) {
        self.ready.retain(|(other, _)| *other != id);
        let mut held: usize = self.ready.iter().map(|(_, bytes)| bytes).sum();
        while held > 0 && held + ir_bytes > MAX_IR_BYTES {
            let (oldest, bytes) = self.ready.remove(0);
            self.list[oldest.0].state = State::Waiting;
            held -= bytes;
        }
        self.ready.push((id, ir_bytes));
    }
}

/// No compiler outlives the run, and none leaves its files behind.
impl Drop for Programs {
    fn drop(&mut self) {
        for program in self.list.drain(..) {
            if let State::Compiling(thread) = program.state {
                let _ = thread.join();
            }
        }
    }
}

impl State {
    fn after(compiled: Result<Compiled>) -> State {
        match compiled {
            Ok(compiled) => State::Ready(Box::new(Examiner::new(compiled))),
            Err(error) => State::Hindered(match error.downcast_ref::<DoesNotCompile>() {
                Some(refusal) => Hindrance::DoesNotCompile(refusal.errors.as_str().into()),
                None => Hindrance::CompilerFailed(format!("{error:#}").into()),
            }),
        }
    }
}

fn unit_with_headers(source: &Source, device: &Answers, clang: &Clang) -> Unit {
    let folder = source.folder.as_deref().unwrap_or(Path::new("."));
    let mut unit = Unit::of_program(&[&source.text], source.options.as_bytes(), folder);
    for header in &source.headers {
        unit.embed(&header.name, &header.text);
    }
    let mut alone = Build::new(vec![unit], device);
    alone.keep_headers(clang);
    alone.units.remove(0)
}
