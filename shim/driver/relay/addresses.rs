//! Hands out the functions of the extensions that both a reported device and the real one have.

use std::ffi::CStr;

use super::devices::{self, Device, any_allows};
use super::gate::ensure_origin;
use super::real::real;
use crate::border::{Invocation, kinds};
use crate::calls::ALL_CALLS;
use crate::calls::origins::Origin;
use crate::downstream::Returned;
use crate::driver::entry::{ENTRY_POINTS, function_named};
use crate::driver::refusal::{Stop, say, shown};

/// Serves the two functions that give an extension's function by its name.
pub fn fetch(call: Invocation) -> Returned {
    let name = call.first::<kinds::Text>().flatten();
    let address = match (name, call.object::<kinds::Platform>()) {
        (Some(name), Some(platform)) if function_named(Some(name)) == 0 => {
            let address = address_for(&devices::of_platform(platform), name);
            if address.is_none() && real().is_ok_and(|real| real.offers(name)) {
                let name = shown(name.to_bytes());
                say(&format!(
                    "the program gets no {name}: replay does not pass it on"
                ));
            }
            address.unwrap_or(0)
        }
        _ => address_of_function(name),
    };
    Returned::success(address as u64)
}

/// The same for a program or a loader that names no platform.
pub fn address_of_function(name: Option<&CStr>) -> usize {
    match (function_named(name), name) {
        (0, Some(name)) => address_for(&devices::all(), name).unwrap_or(0),
        (address, _) => address,
    }
}

/// `None` for a function that is never passed on. The real driver is not loaded for one, since a
/// loader asks for several as it starts.
fn address_for(devices: &[&'static Device], name: &CStr) -> Option<usize> {
    // A function whose signature has changed has two rows.
    let rows = ALL_CALLS.iter();
    let mut rows = rows.filter(|row| row.name.as_bytes() == name.to_bytes());
    let first = rows.clone().next()?;
    let origin @ Origin::Extensions(_) = first.function.origin()? else {
        return None;
    };
    let offered = real().map(|real| rows.find(|row| real.driver.has(row.slot)));
    let Ok(Some(row)) = offered else {
        return Some(0);
    };
    match any_allows(devices, |device| ensure_origin(device, origin)) {
        Ok(()) => Some(ENTRY_POINTS[row.slot]),
        Err(stop) => {
            if let Stop::Refused { reason, .. } = stop {
                say(&format!("the program gets no {}: {reason}", row.name));
            }
            Some(0)
        }
    }
}
