//! A survey as its worker performs it, from opening the library to the last kernel.

mod attribution;
mod contexts;
mod image_formats;
mod kernel;
mod loading;
mod null_platform;
mod queries;

use std::ops::Index;

use super::event::Event;
use super::{DeviceIndex, Entry, Plan, Survey};
use crate::probe::driver::{Api, Device, Platform};
use crate::probe::supervisor::{self, Exit};
use crate::report::{Answers, Callee, DriverCall, Stage};

type Channel = supervisor::Channel<Event>;

/// What every step of a survey works with.
#[derive(Clone, Copy)]
struct Session<'a> {
    api: &'a Api,
    channel: &'a Channel,
    plan: &'a Plan,
}

/// The platforms and devices with their answers, which later steps depend on.
struct Inventory {
    /// With the NULL platform last, where the plan has it.
    platforms: Vec<FoundPlatform>,
}

struct FoundPlatform {
    handle: Platform,
    answers: Answers,
    devices: Vec<FoundDevice>,
    /// It said that it has no device, as opposed to failing to list them.
    is_empty: bool,
}

struct FoundDevice {
    handle: Device,
    answers: Answers,
}

pub fn perform(survey: &Survey, channel: &Channel) -> Exit {
    loading::load_company(channel, &survey.company);
    let (opened, registered) = match &survey.entry {
        Entry::Nothing => (None, &[][..]),
        Entry::Loader { names, drivers } => (loading::open_loader(channel, names), &drivers[..]),
        Entry::Driver(library) => (
            loading::open_driver(channel, library, survey.lookup),
            &[][..],
        ),
    };
    let Some(opened) = opened else {
        channel.idle_until(survey.plan.linger);
        return Exit::Immediate;
    };
    let session = Session {
        api: &opened.api,
        channel,
        plan: &survey.plan,
    };
    let left_out = attribution::match_drivers(channel, registered, &opened.platforms);
    // Every query comes before the first context, which could change an answer such as free memory.
    let inventory = queries::ask_all(session, &opened.platforms);
    contexts::exercise(session, &inventory);
    channel.end_side_by_side();
    attribution::explain_left_out(channel, &left_out, survey.lookup);
    channel.idle_until(survey.plan.linger);
    if survey.plan.unload {
        Exit::UnloadDrivers
    } else {
        Exit::Immediate
    }
}

/// A call that concerns no platform or device in particular.
fn call_to(function: impl Into<Callee>, stage: Stage) -> DriverCall {
    DriverCall {
        function: function.into(),
        stage,
        ..DriverCall::default()
    }
}

impl Inventory {
    fn devices(&self) -> impl Iterator<Item = DeviceIndex> {
        let platforms = self.platforms.iter().enumerate();
        platforms.flat_map(|(platform, found)| {
            (0..found.devices.len()).map(move |device| DeviceIndex { platform, device })
        })
    }

    fn locate(&self, handle: Device) -> Option<DeviceIndex> {
        self.devices().find(|index| self[*index].handle == handle)
    }
}

impl Index<DeviceIndex> for Inventory {
    type Output = FoundDevice;

    fn index(&self, index: DeviceIndex) -> &FoundDevice {
        &self.platforms[index.platform].devices[index.device]
    }
}
