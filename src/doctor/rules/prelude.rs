//! The vocabulary of rules.

pub(super) use std::collections::HashMap;

pub(super) use crate::doctor::advice::*;
pub(super) use crate::doctor::case::{Failure, Registered, any, at_most};
pub(super) use crate::doctor::family::{
    DEVICE_FILTERS, Family, file_name, known_vendors, vendor_name,
};
pub(super) use crate::doctor::{Case, Check, Rule};
pub(super) use crate::finding::Severity::{self, Error, Note, Warning};
pub(super) use crate::finding::{About, Finding, Fix};
pub(super) use crate::host::{FILENAMES_VARIABLE, SYSTEM_VENDORS, VENDORS_VARIABLE};
pub(super) use crate::opencl::minimums::minimum;
pub(super) use crate::opencl::{KERNEL_MULTIPLE, Query, Version, errors, names, query};
pub(super) use crate::report::host::*;
pub(super) use crate::report::{
    Driver, DriverOutcome, Ending, Fault, KernelTest, NumberedDevice, Platform, Report, Setting,
    Step,
};
pub(super) use crate::text::escape::shell;
pub(super) use crate::text::units::counted;

/// What follows when a device goes missing, for whatever reason.
pub(super) const ABSENCE: &[&str] = MISREGISTRATION.split_at(2).1;

/// A bad registration can also kill or freeze the loader.
pub(super) const MISREGISTRATION: &[&str] = &[
    "icd-hangs",
    "icd-crashes",
    "no-platforms",
    "no-icd-installed",
    "empty-platform",
    "gpu-without-driver",
    "gpu-count-mismatch",
    "expected-device-missing",
    "service-environment",
    "nvidia-uvm-stale",
];
