//! Gets along with the other layers of a process, of which nested commands bring one each.
//!
//! A layer's own calls are not the program's, so they go past those of clscope's layers that watch
//! it. And the program's children are to get all the layers that it got.

use std::ffi::{CStr, CString};
use std::path::Path;

use crate::border::input::List;
use crate::library::Library;
use crate::module::file_holding;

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

fn exported_by_own_layer(address: usize, name: &CStr) -> Option<usize> {
    let file = file_holding(address)?;
    file.file_name()?.to_str()?.strip_prefix("clscope-")?;
    exported_by(&file, name)
}

/// For a copy of this library that is loaded. No other is to be asked, since a failure would be
/// left for the program's `dlerror`.
pub fn exported_by(library: &Path, name: &CStr) -> Option<usize> {
    let path = CString::new(library.as_os_str().as_encoded_bytes()).ok()?;
    let address = Library::open(&path).ok()?.symbol(name);
    (address != 0).then_some(address)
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
