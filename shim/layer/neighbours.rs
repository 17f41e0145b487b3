//! Gets along with the other layers of a process, of which nested commands bring one each.
//!
//! A layer's own calls are not the program's, so they go past those of clscope's layers that watch
//! it. And the program's children are to get all the layers that it got.

use std::ffi::CStr;

use crate::border::input::List;

/// Takes a dispatch table and its length. If that is the table of a layer which watches, it gives
/// the one, of the same length, to which that layer makes its own calls. Otherwise it gives 0.
pub type TableBelow = unsafe extern "system" fn(table: usize, slots: usize) -> usize;

/// The table for a layer's own calls. `next` is the one to which it passes the program's, and
/// `address` is that of a function in it.
pub fn table_past_watchers(next: &[usize], address: usize) -> Vec<usize> {
    let Some(function) = exported_by_own_layer(address, c"clscope_table_below") else {
        return next.to_vec();
    };
    // SAFETY: every copy of the layer exports the function with this type, and keeps the table
    // that it gives.
    unsafe {
        let table_below = std::mem::transmute::<usize, TableBelow>(function);
        match table_below(next.as_ptr() as usize, next.len()) {
            0 => next.to_vec(),
            table => List::new(table, next.len()).iter().collect(),
        }
    }
}

/// No other library is asked, since a failure would be left for the program's `dlerror`.
#[cfg(target_os = "linux")]
fn exported_by_own_layer(address: usize, name: &CStr) -> Option<usize> {
    use std::ffi::{CString, c_char};
    const RTLD_LAZY: i32 = 1;
    const RTLD_NOLOAD: i32 = 4;
    unsafe extern "C" {
        fn dlopen(name: *const c_char, flags: i32) -> usize;
        fn dlsym(library: usize, name: *const c_char) -> usize;
    }

    let file = crate::module::file_holding(address)?;
    file.file_name()?.to_str()?.strip_prefix("clscope-")?;
    let file = CString::new(file.into_os_string().into_encoded_bytes()).ok()?;
    // SAFETY: both names are C strings, and with this flag no library's code is run.
    let symbol = unsafe {
        match dlopen(file.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) {
            0 => 0,
            library => dlsym(library, name.as_ptr()),
        }
    };
    (symbol != 0).then_some(symbol)
}

#[cfg(not(target_os = "linux"))]
fn exported_by_own_layer(_: usize, _: &CStr) -> Option<usize> {
    None
}

/// Loaders split `OPENCL_LAYERS` by writing over its colons, so a child that the program starts
/// later would get only the first layer. This sets the variable anew.
///
/// The loader is still reading the old value, which only glibc promises not to free.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn mend_list_of_layers() -> Option<()> {
    use crate::record::{LAYERS_COPY_VARIABLE, LAYERS_VARIABLE};
    use std::env::{join_paths, split_paths, var_os};

    let left = var_os(LAYERS_VARIABLE)?;
    let [first] = &Vec::from_iter(split_paths(&left))[..] else {
        return None;
    };
    let own = super::own_library()?;
    let mut layers = Vec::from_iter(var_os(LAYERS_COPY_VARIABLE).iter().flat_map(split_paths));
    if !layers.contains(&own) {
        layers = vec![own];
    }
    // A script may have put a layer in front.
    if !layers.contains(first) {
        layers.insert(0, first.clone());
    }
    let whole = join_paths(layers).ok().filter(|whole| *whole != left)?;
    // SAFETY: the variable exists, so this only replaces one address with another. A thread that
    // reads the environment meanwhile finds either value.
    unsafe { std::env::set_var(LAYERS_VARIABLE, whole) };
    Some(())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn mend_list_of_layers() -> Option<()> {
    None
}
