//! Lists a device's image formats, in a context of its own, for every use that its version has.
//!
//! After a fault in one of these calls the device is asked for no more of them, since the others
//! would most likely end the same way. So the uses that every version has come first.

use super::contexts::{Attempt, Workspace};
use super::{Inventory, Session, call_to};
use crate::calls::Function;
use crate::opencl::Version;
use crate::opencl::images::ImageUse;
use crate::opencl::queries::CL_DEVICE_IMAGE_SUPPORT;
use crate::probe::driver::{ContextProperties, Object};
use crate::probe::survey::DeviceIndex;
use crate::probe::survey::event::Event;
use crate::report::{DriverCall, FormatsAnswer, Stage};

/// Says which lists the plan wants, and returns the devices that must be asked for them.
pub fn announce(session: Session, inventory: &Inventory) -> Vec<DeviceIndex> {
    let Session { channel, plan, .. } = session;
    let is_wanted = |index: &DeviceIndex| plan.image_formats && plan.selects(*index);
    let mut to_ask = Vec::new();
    for index in inventory.devices().filter(is_wanted) {
        if inventory[index].answers.flag(CL_DEVICE_IMAGE_SUPPORT) == Some(false) {
            let none = FormatsAnswer::Formats(Vec::new());
            answer_all(session, inventory, index, &none);
        } else {
            channel.send(Event::ImageFormatsDue(index, uses_of(inventory, index)));
            to_ask.push(index);
        }
    }
    to_ask
}

pub fn ask(workspace: &Workspace, index: DeviceIndex) -> Attempt {
    let (session, inventory) = (workspace.session, workspace.inventory);
    let Session { api, channel, .. } = session;
    let on_device = |function: Function, stage| DriverCall {
        platform: Some(index.platform),
        device: Some(index.device),
        ..call_to(function, stage)
    };
    let listing = on_device(Function::clGetSupportedImageFormats, Stage::Query);
    let is_like_listing = |fatal: &DriverCall| {
        let detail = fatal.detail.clone();
        *fatal
            == DriverCall {
                detail,
                ..listing.clone()
            }
    };
    if channel.fatal_calls().iter().any(is_like_listing) {
        return Attempt::EmptyHanded;
    }

    // It is the test kernel's call too, so that a driver which dies in it does so only once.
    let creation = on_device(Function::clCreateContext, Stage::Build);
    let properties = ContextProperties::Platform(inventory.platforms[index.platform].handle);
    let create = || api.context(properties, inventory[index].handle);
    let context = match channel.guard(creation.clone(), create) {
        Some(Ok(context)) => context,
        Some(Err(code)) => {
            answer_all(
                session,
                inventory,
                index,
                &FormatsAnswer::ContextError(code),
            );
            return Attempt::Refused;
        }
        None => return Attempt::EmptyHanded,
    };
    workspace.keep(Object::Context(context), &creation);

    for image_use in uses_of(inventory, index) {
        let call = DriverCall {
            detail: Some(image_use.to_string()),
            ..listing.clone()
        };
        if let Some(answer) = channel.guard(call, || api.image_formats(context, image_use)) {
            channel.send(Event::ImageFormats(index, image_use, answer));
        }
    }
    Attempt::Settled
}

fn answer_all(session: Session, inventory: &Inventory, index: DeviceIndex, answer: &FormatsAnswer) {
    for image_use in uses_of(inventory, index) {
        let event = Event::ImageFormats(index, image_use, answer.clone());
        session.channel.send(event);
    }
}

/// A device that does not give its version is asked only what every version has.
fn uses_of(inventory: &Inventory, index: DeviceIndex) -> Vec<ImageUse> {
    let version = inventory[index].answers.version();
    ImageUse::all_in(version.unwrap_or(Version(1, 0)))
}
