//! The layer half: passes every call on unchanged, and records it.

mod facts;

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use crate::arguments::{Arguments, read, write};
use crate::calls::{CALLS, INVALID_VALUE, Kind, Word, types, with_calls};
use crate::record::{FILE_VARIABLE, Record, SYNC_VARIABLE};

const LAYER_API_VERSION: u32 = 0x4240;

struct Layer {
    /// The next layer's functions, or the loader's.
    below: Vec<usize>,
    own: Vec<usize>,
    file: File,
    waits_after_launch: bool,
}

static LAYER: OnceLock<Layer> = OnceLock::new();

macro_rules! entry_points {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        fn entries() -> Vec<usize> {
            vec![$({
                extern "system" fn entry($($parameter: types::$kind),*) -> types::$result {
                    Word::from_word(enter($slot, &mut [$($parameter.to_word()),*]))
                }
                entry as *const () as usize
            }),*]
        }

        /// Calls the layer below, unrecorded. The arguments are the program's own, or the layer's valid ones.
        #[allow(unused_mut, unused_variables, reason = "some functions take nothing")]
        fn pass_on(slot: usize, words: &[u64]) -> Option<u64> {
            let address = *LAYER.get()?.below.get(slot).filter(|address| **address != 0)?;
            let mut words = words.iter().copied();
            match slot {
                $($slot => {
                    type Function = extern "system" fn($(types::$kind),*) -> types::$result;
                    // SAFETY: the dispatch table holds a function of this signature in this slot.
                    let function = unsafe { std::mem::transmute::<usize, Function>(address) };
                    Some(function($(<types::$kind>::from_word(words.next()?)),*).to_word())
                })*
                _ => None,
            }
        }
    };
}

with_calls!(entry_points);

fn append(slot: usize, is_return: bool, at: u64, words: &[u64], facts: facts::Facts) {
    static THREADS: AtomicU64 = AtomicU64::new(1);
    thread_local!(static THREAD: u64 = THREADS.fetch_add(1, Ordering::Relaxed));
    let (process, thread) = (std::process::id(), THREAD.with(|thread| *thread));
    let record = Record {
        is_return,
        slot,
        process,
        thread,
        nanoseconds: at,
        words: words.to_vec(),
        facts,
    };
    // A full disk must not stop the program.
    let _ = LAYER
        .get()
        .map(|layer| (&layer.file).write_all(&record.encode()));
}

fn now() -> u64 {
    UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_nanos() as u64)
}

fn enter(slot: usize, words: &mut [u64]) -> u64 {
    let call = &CALLS[slot];
    append(
        slot,
        false,
        now(),
        words,
        facts::before(Arguments { call, words }),
    );
    let mut own_code = 0i32;
    if let Some(at) = call.position_of(Kind::CodeOut).filter(|at| words[*at] == 0) {
        words[at] = &raw mut own_code as u64;
    }
    let result = pass_on(slot, words).unwrap_or(0);
    let (ended, arguments) = (now(), Arguments { call, words });
    let code = match call.result {
        Kind::Code => result as i32,
        _ => read(arguments.of(Kind::CodeOut), 1).pop().unwrap_or(0),
    };
    append(
        slot,
        true,
        ended,
        &[result, code.to_word()],
        facts::after(arguments, result, code),
    );
    if code == 0 && call.is_launch() && LAYER.get().is_some_and(|layer| layer.waits_after_launch) {
        enter(facts::slot_of("clFinish"), &mut words[..1]);
    }
    result
}

// SAFETY: loaders look a layer up by these names, and open each library apart from the others.
#[unsafe(no_mangle)]
extern "system" fn clGetLayerInfo(query: u32, size: usize, value: usize, size_out: usize) -> i32 {
    if query != LAYER_API_VERSION || (value != 0 && size < size_of::<u32>()) {
        return INVALID_VALUE;
    }
    write(value, &[100u32]);
    write(size_out, &[size_of::<u32>()]);
    0
}

// SAFETY: as above.
#[unsafe(no_mangle)]
extern "system" fn clInitLayer(
    count: u32,
    table: usize,
    count_out: usize,
    table_out: usize,
) -> i32 {
    let file = std::env::var_os(FILE_VARIABLE)
        .and_then(|path| File::options().append(true).open(path).ok());
    let Some(file) = file else {
        return INVALID_VALUE;
    };
    let below: Vec<usize> = read(table, CALLS.len().min(count as usize));
    let own = entries()
        .into_iter()
        .zip(&below)
        .map(|(own, below)| if *below == 0 { 0 } else { own })
        .collect();
    // A second loader in the same process is refused: its calls would be sent to the first.
    if LAYER
        .set(Layer {
            below,
            own,
            file,
            waits_after_launch: std::env::var_os(SYNC_VARIABLE).is_some(),
        })
        .is_err()
    {
        return INVALID_VALUE;
    }
    let own = LAYER.get().map_or(&[][..], |layer| &layer.own);
    write(count_out, &[own.len() as u32]);
    write(table_out, &[own.as_ptr() as usize]);
    0
}

// SAFETY: as above.
#[unsafe(no_mangle)]
extern "system" fn clInitLayerWithProperties(
    count: u32,
    table: usize,
    count_out: usize,
    table_out: usize,
    _: usize,
) -> i32 {
    clInitLayer(count, table, count_out, table_out)
}

// SAFETY: as above.
#[unsafe(no_mangle)]
extern "system" fn clDeinitLayer() -> i32 {
    0
}
