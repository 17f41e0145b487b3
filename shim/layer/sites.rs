//! Finds the place in the program from which a call comes.
//!
//! It walks up the stack by the unwind tables that compilers leave in every module. Reading those
//! takes microseconds, so what they say about each return address is kept, and a later walk costs
//! one look-up a frame. Nothing is guessed: the walk ends where the tables do not say how to go on.

mod modules;
mod stack;
#[forbid(unsafe_code)]
mod tables;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Arc, Mutex};

use super::threads::this_thread;
use crate::record::{Content, Fact, SiteId, Topic};
use modules::Module;
use stack::{Registers, Step};

/// Enough to get through the C++ bindings when they are not optimised, where a destructor takes five.
const MAX_FRAMES: usize = 10;
/// With those of the loader, and of as many layers as commands can be nested.
const MAX_STEPS: usize = 256;
/// A cache that holds more return addresses or sites than this starts afresh.
const MAX_REMEMBERED: usize = 1 << 14;

/// A thread keeps to one of these while it is free, and never waits for one. They are not the
/// threads' own, since those are gone by the time that `atexit` handlers release their objects.
static CACHES: [Mutex<Cache>; 64] = [const { Mutex::new(Cache::new()) }; 64];

/// The site of the call that this thread is making. Its frames are added to `facts`, unless the
/// thread has told of them before.
pub fn of_this_call(facts: &mut Vec<Fact>) -> SiteId {
    let thread = this_thread().number;
    let (before, from_own) = CACHES.split_at(thread as usize % CACHES.len());
    let mut caches = from_own.iter().chain(before);
    match caches.find_map(|cache| cache.try_lock().ok()) {
        Some(mut cache) => cache.site_of_this_call(thread, facts),
        None => SiteId::UNKNOWN,
    }
}

/// What earlier walks have learnt. No two threads share a line of the CPU's cache through it.
#[repr(align(64))]
struct Cache {
    /// By return address. `None` for code that lies in no file.
    frames: HashMap<usize, Option<Frame>, BuildHasherDefault<Mixer>>,
    modules: Vec<Arc<Module>>,
    /// The dynamic linker's count of unloaded modules, for which those two hold.
    unloads: u64,
    /// Each site with a thread that has told of its frames.
    told: HashSet<(SiteId, u32), BuildHasherDefault<Mixer>>,
}

/// What is known of a return address.
struct Frame {
    module: Arc<Module>,
    address_in_file: u64,
    /// `None` if the caller cannot be found from here.
    step: Option<Step>,
}

impl Cache {
    const fn new() -> Cache {
        Cache {
            frames: HashMap::with_hasher(BuildHasherDefault::new()),
            modules: Vec::new(),
            unloads: 0,
            told: HashSet::with_hasher(BuildHasherDefault::new()),
        }
    }

    fn site_of_this_call(&mut self, thread: u32, facts: &mut Vec<Fact>) -> SiteId {
        let mut hash = Mixer(SiteId::UNKNOWN.0);
        self.walk(|frame| {
            hash.write_u64(frame.module.identity);
            hash.write_u64(frame.address_in_file);
        });
        let site = SiteId(hash.finish());
        if !self.told.contains(&(site, thread)) {
            if self.told.len() >= MAX_REMEMBERED {
                self.told.clear();
            }
            self.told.insert((site, thread));
            self.walk(|frame| frame.tell(facts));
        }
        site
    }

    /// Visits the program's frames, innermost first.
    fn walk(&mut self, mut visit: impl FnMut(&Frame)) -> Option<()> {
        let stack = stack::of_this_thread();
        let mut registers = Registers::here();
        // A coroutine or a signal handler may have a stack of its own, whose end is not known.
        // Only the frames of the layers and the loader are read there.
        let (end, mut frames_left) = match stack.contains(&registers.stack) {
            true => (stack.end, MAX_FRAMES),
            false => (usize::MAX, 1),
        };
        let (mut is_in_program, mut has_checked_unloads) = (false, false);
        for _ in 0..MAX_STEPS {
            let frame = match self.frames.get(&registers.code) {
                Some(Some(frame)) if has_checked_unloads || frame.module.stays_loaded => frame,
                _ => {
                    if !has_checked_unloads {
                        self.forget_if_any_was_unloaded()?;
                        has_checked_unloads = true;
                    }
                    self.frame_at(registers.code)?
                }
            };
            if !frame.module.passes_calls_on {
                visit(frame);
                is_in_program = true;
                frames_left -= 1;
            } else if is_in_program {
                // This is the call within which a driver has called the program back.
                break;
            }
            if frames_left == 0 {
                break;
            }
            // SAFETY: the registers are those of a frame of this thread that is still running,
            // and the step is the one for their code.
            registers = unsafe { registers.of_caller(frame.step?, end) }?;
        }
        Some(())
    }

    /// Another module may since have been loaded in its place. `None` if there is no telling.
    fn forget_if_any_was_unloaded(&mut self) -> Option<()> {
        let unloads = modules::count_unloads()?;
        if unloads != self.unloads {
            self.unloads = unloads;
            self.frames.clear();
            self.modules.clear();
        }
        Some(())
    }

    fn frame_at(&mut self, address: usize) -> Option<&Frame> {
        if self.frames.len() >= MAX_REMEMBERED {
            self.frames.clear();
        }
        let frame = self.frames.entry(address);
        let frame = frame.or_insert_with(|| Frame::learn(address, &mut self.modules));
        frame.as_ref()
    }
}

impl Frame {
    #[cold]
    fn learn(address: usize, known: &mut Vec<Arc<Module>>) -> Option<Frame> {
        // A call may be the last instruction of its function.
        let in_call = address.checked_sub(1)?;
        let holds_it = |module: &Arc<Module>| module.code.contains(&in_call);
        if !known.iter().any(holds_it) {
            known.push(Arc::new(Module::holding(in_call)?));
        }
        let module = known.iter().find(|module| holds_it(module))?.clone();
        Some(Frame {
            address_in_file: address.wrapping_sub(module.bias) as u64,
            step: stack::step_at(in_call),
            module,
        })
    }

    fn tell(&self, facts: &mut Vec<Fact>) {
        facts.push(Fact {
            topic: Topic::Frame(self.address_in_file),
            content: Content::Text(self.module.path.as_os_str().as_encoded_bytes().to_vec()),
        });
        facts.extend(self.module.stamp.map(|stamp| Fact {
            topic: Topic::FileStamp,
            content: Content::Numbers(stamp.to_vec()),
        }));
    }
}

/// A hash that takes one multiplication a word, and is the same in every process.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write_u64(&mut self, word: u64) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0 = (self.0 ^ word).wrapping_mul(GOLDEN_RATIO).rotate_left(29);
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.write_u64((*byte).into());
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
