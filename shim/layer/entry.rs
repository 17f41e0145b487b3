//! What a loader calls: the functions that set the layer up, and an entry point for each slot.

use std::sync::OnceLock;

use super::chain::{Chain, Interceptor};
use super::neighbours::{self, TableBelow};
use crate::border::Invocation;
use crate::border::input::List;
use crate::border::output::{InfoRequest, ListOut, Out};
use crate::calls::constants::*;
use crate::calls::{CALLS, Function, Word, types, with_calls};
use crate::downstream::{Downstream, Fetched, is_underway};
use crate::errno;

struct Layer {
    interceptors: Vec<Box<dyn Interceptor>>,
    /// Where the program's calls go next.
    downstream: Downstream,
    /// Where the layer's own calls go.
    driver: Downstream,
    /// The same, for the layer above. Absent unless this one watches the program.
    shortcut: Option<Vec<usize>>,
    /// The entry points, as the loader gets them.
    dispatch: Vec<usize>,
}

static LAYER: OnceLock<Layer> = OnceLock::new();

macro_rules! entry_points {
    ($($slot:literal $name:ident($($parameter:ident: $kind:ident),*) -> $result:ident;)*) => {
        /// By slot.
        fn entry_points() -> Vec<usize> {
            vec![$({
                unsafe extern "system" fn entry($($parameter: types::$kind),*) -> types::$result {
                    // SAFETY: these are the arguments with which the program called the function.
                    Word::from_word(unsafe { enter(Function::$name, &[$($parameter.to_word()),*]) })
                }
                entry as *const () as usize
            }),*]
        }
    };
}

with_calls!(entry_points);

/// # Safety
/// As for `Invocation::new`.
unsafe fn enter(function: Function, words: &[u64]) -> u64 {
    // SAFETY: the caller's promise.
    unsafe { enter_through(None, function, words) }
}

/// # Safety
/// As for `Invocation::new`. What was fetched is the function that it says.
pub unsafe fn enter_through(fetched: Option<Fetched>, function: Function, words: &[u64]) -> u64 {
    // A loader learns of the entry points only after the layer is set.
    let Some(layer) = LAYER.get() else {
        return 0;
    };
    let is_second_time = fetched.is_none() && is_underway(function);
    let interceptors = match is_second_time {
        true => &[],
        false => &layer.interceptors[..],
    };
    let chain = Chain::new(interceptors, &layer.downstream, &layer.driver, fetched);
    // SAFETY: the caller's promise, and the program wants this call made.
    unsafe { chain.run(Invocation::new(function, words)) }.hand_back()
}

// SAFETY: loaders look a layer up by these names, and open each library apart from the others.
#[unsafe(no_mangle)]
unsafe extern "system" fn clGetLayerInfo(
    query: u32,
    capacity: usize,
    value: usize,
    size: usize,
) -> i32 {
    if query != CL_LAYER_API_VERSION {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the arguments are those of any `clGet…Info` function.
    let request = unsafe {
        InfoRequest {
            query,
            value: ListOut::new(value, capacity),
            size: Out::new(size),
        }
    };
    match request.answer(&CL_LAYER_API_VERSION_100.to_ne_bytes()) {
        Ok(()) => CL_SUCCESS,
        Err(code) => code,
    }
}

// SAFETY: as above.
#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayer(
    slots: u32,
    table: usize,
    slots_out: usize,
    table_out: usize,
) -> i32 {
    let slots = CALLS.len().min(slots as usize);
    // SAFETY: the loader passes a dispatch table of at least so many slots.
    let started = errno::kept(|| unsafe { start(List::new(table, slots).iter().collect()) });
    let Some(layer) = started else {
        errno::kept(super::report_refusal);
        return CL_INVALID_VALUE;
    };
    // SAFETY: the loader passes room for a count and for an address.
    unsafe {
        Out::new(slots_out).set(layer.dispatch.len() as u32);
        Out::new(table_out).set(layer.dispatch.as_ptr() as usize);
    }
    CL_SUCCESS
}

// SAFETY: as above.
#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayerWithProperties(
    slots: u32,
    table: usize,
    slots_out: usize,
    table_out: usize,
    _properties: usize,
) -> i32 {
    // SAFETY: the arguments mean the same in both functions.
    unsafe { clInitLayer(slots, table, slots_out, table_out) }
}

// SAFETY: as above.
#[unsafe(no_mangle)]
extern "system" fn clDeinitLayer() -> i32 {
    CL_SUCCESS
}

const _: TableBelow = clscope_table_below;

// SAFETY: only another copy of the layer looks for this name.
#[unsafe(no_mangle)]
unsafe extern "system" fn clscope_table_below(table: usize, slots: usize) -> usize {
    let Some(Layer {
        shortcut: Some(shortcut),
        dispatch,
        ..
    }) = LAYER.get()
    else {
        return 0;
    };
    // SAFETY: the caller passes a table of so many slots.
    let table = unsafe { List::<usize>::new(table, slots) };
    // Otherwise a layer of the user's stands in between, and must not be left out.
    let is_own = std::iter::zip(table.iter(), dispatch).all(|(one, own)| one == *own || *own == 0);
    match is_own && slots <= shortcut.len() {
        true => shortcut.as_ptr() as usize,
        false => 0,
    }
}

/// One loader may start the layer again. Another is refused, since its calls would go to the first.
///
/// # Safety
/// As for `Downstream::new`.
unsafe fn start(next: Vec<usize>) -> Option<&'static Layer> {
    neighbours::mend_list_of_layers();
    // SAFETY: the caller's promise.
    let downstream = unsafe { Downstream::new(next.clone()) };
    if let Some(layer) = LAYER.get() {
        return (layer.downstream == downstream).then_some(layer);
    }
    // A loader that was closed and opened again would count as another, and the layer's threads
    // may call this one after the program has closed it.
    super::threads::keep_loaded(downstream.any_address());
    let mut dispatch = entry_points();
    dispatch.truncate(downstream.slots());
    for (slot, entry) in dispatch.iter_mut().enumerate() {
        if !downstream.has(slot) {
            *entry = 0;
        }
    }
    let past_watchers = neighbours::table_past_watchers(&next, downstream.any_address());
    let layer = Layer {
        interceptors: super::interceptors()?,
        downstream,
        shortcut: super::selection().is_none().then(|| past_watchers.clone()),
        // SAFETY: it is `next`, or a table that a layer below was given in the same way.
        driver: unsafe { Downstream::new(past_watchers) },
        dispatch,
    };
    LAYER.set(layer).ok()?;
    LAYER.get()
}
