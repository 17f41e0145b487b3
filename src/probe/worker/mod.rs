//! The process in which driver code runs.
#![allow(unsafe_code)]

mod api;
mod channel;
mod contexts;
mod decode;
mod drivers;
mod kernel;
mod null_platform;
#[cfg(target_os = "linux")]
mod prefault;
mod survey;

use api::Api;
use channel::Channel;

use super::protocol::{Entry, Event, Request};
use crate::report::{DriverCall, Stage};

/// A platform, device or other OpenCL object.
type Handle = usize;

struct Session<'a> {
    api: Api,
    channel: &'a Channel,
}

pub fn main(request: &str) -> anyhow::Result<()> {
    let channel = Channel::take_over(serde_json::from_str::<Request>(request)?)?;
    let plan = &channel.request.plan;
    let (api, platforms) = match &channel.request.entry {
        Entry::Loader { names, .. } => drivers::open_loader(channel, names),
        Entry::Driver(library) => drivers::open_driver(channel, library),
    }
    .unwrap_or_else(|| channel.finish());
    let session = Session { api, channel };
    let unlisted = drivers::attribute(&session, &platforms);
    // Every query comes before the first context, which could change an answer such as free memory.
    let machine = survey::survey(&session, &platforms);
    contexts::exercise(&session, &machine);
    drivers::recheck(channel, &unlisted);
    if plan.unload {
        let site = DriverCall {
            function: "exit".into(),
            stage: Stage::Exit,
            ..DriverCall::default()
        };
        channel.send(Event::Done);
        channel.guard(site, || std::process::exit(0));
    }
    channel.finish()
}
