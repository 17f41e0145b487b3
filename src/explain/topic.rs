//! The things that can be explained, and the words for each.

use super::entry::Entry;
use super::rule_sets;
use crate::opencl::errors::{ErrorCode, NVIDIA_KERNEL_FAULT, cuda_error, opencl_error};
use crate::opencl::queries::CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT;
use crate::opencl::{Kind, Query, Unit};
use crate::symptom::FailedCall;

/// What hashcat prints for a code that it does not know.
pub const HASHCAT_UNKNOWN_NAME: &str = "CL_UNKNOWN_ERROR";

const KERNEL_FAULT_TEXT: &str = "\
    OpenCL does not define this code. NVIDIA's driver returns it, from the next call that waits, \
    after a kernel made an illegal or misaligned memory access; it also follows failed OpenGL \
    sharing. From a build it is no memory fault, but a bug of that driver's compiler. \
    `clscope sanitize -- PROGRAM` looks for the line in the program's launches, and \
    `clscope check KERNEL.cl` without running anything. `clscope trace --sync -- PROGRAM` names \
    the kernel.";
const HASHCAT_UNKNOWN_TEXT: &str = "\
    This is no OpenCL code. hashcat prints it for any number missing from its table, so the real \
    value is lost. After clWaitForEvents or clFinish it is usually NVIDIA's -9999: a kernel made \
    an illegal or misaligned memory access. `clscope check KERNEL.cl` looks for the line, and \
    `clscope trace -- hashcat ...` shows the real code. After clCreateContext it is usually a \
    CUDA code such as 999: run `clscope doctor`.";

/// Something that `explain` has words for.
#[derive(Clone, Copy)]
pub enum Topic {
    OpenClError(&'static ErrorCode),
    /// A code of CUDA that NVIDIA's OpenCL lets through.
    CudaError(&'static ErrorCode),
    /// NVIDIA's -9999.
    NvidiaKernelFault,
    /// `HASHCAT_UNKNOWN_NAME`, which stands for no number in particular.
    HashcatUnknown,
    Query(&'static Query),
    /// The id of a finding of `doctor`, of `check` or of both.
    Rule(&'static str),
}

impl Topic {
    /// The topic for a number that a call returned.
    pub fn of_code(code: i32) -> Option<Topic> {
        if code == NVIDIA_KERNEL_FAULT {
            return Some(Topic::NvidiaKernelFault);
        }
        match opencl_error(code) {
            Some(error) => Some(Topic::OpenClError(error)),
            None => cuda_error(code).map(Topic::CudaError),
        }
    }

    /// The topic for what a call gave.
    pub fn of_call(call: &FailedCall) -> Option<Topic> {
        match call.code {
            Some(code) => Topic::of_code(code),
            None => call.is_code_unnamed.then_some(Topic::HashcatUnknown),
        }
    }

    pub fn entry(&self) -> Entry {
        Entry::new(self.title(), self.paragraphs())
    }

    /// No two topics have the same one.
    pub fn title(&self) -> String {
        match self {
            Topic::OpenClError(error) | Topic::CudaError(error) => {
                format!("{} ({})", error.name, error.code)
            }
            Topic::NvidiaKernelFault => format!("{NVIDIA_KERNEL_FAULT}, from NVIDIA's driver"),
            Topic::HashcatUnknown => format!("{HASHCAT_UNKNOWN_NAME}, from hashcat"),
            Topic::Query(query) => format!("{} ({:#06x})", query.name, query.value),
            Topic::Rule(id) => id.to_string(),
        }
    }

    fn paragraphs(&self) -> Vec<String> {
        match self {
            Topic::OpenClError(error) => vec![error.causes.into()],
            Topic::CudaError(error) => {
                let origin = format!(
                    "{} is no OpenCL code. It matches a CUDA one, which NVIDIA's driver appears \
                     to let through.",
                    error.code
                );
                vec![origin, error.causes.into()]
            }
            Topic::NvidiaKernelFault => vec![KERNEL_FAULT_TEXT.into()],
            Topic::HashcatUnknown => vec![HASHCAT_UNKNOWN_TEXT.into()],
            Topic::Query(query) => query_paragraphs(query),
            Topic::Rule(id) => rule_paragraphs(id),
        }
    }
}

/// Where two commands have a finding of this id, each is named before its own words.
fn rule_paragraphs(id: &str) -> Vec<String> {
    let found = rule_sets().map(|set| Some((set.command, set.rule(id)?)));
    let found: Vec<_> = found.into_iter().flatten().collect();
    let paragraphs = found.iter().flat_map(|(command, rule)| {
        let summary = match found.len() {
            1 => rule.summary.to_owned(),
            _ => format!("From `{command}`: {}", rule.summary),
        };
        [summary, rule.details.to_owned()]
    });
    paragraphs.collect()
}

/// The query's meaning, then a line for each thing that is known of it.
fn query_paragraphs(query: &Query) -> Vec<String> {
    let mut paragraphs = vec![query.meaning.to_owned()];
    let mut add = |label: &str, value: &str| {
        if !value.is_empty() {
            paragraphs.push(format!("{label}: {value}"));
        }
    };
    add("Type", query.kind.c_type());
    add("Unit", unit_in_words(query));
    if let Some(names) = query.kind.names() {
        let symbols: Vec<&str> = names.items.iter().map(|name| name.symbol).collect();
        add("Values", &symbols.join(", "));
    }
    add("Needs", &query.gate.to_string());
    add("Also named", &query.aliases.join(", "));
    if query.is_known_to_clinfo() {
        add("In clinfo", query.label.trim());
    }
    paragraphs
}

fn unit_in_words(query: &Query) -> &'static str {
    match query.unit {
        // Its row holds what clinfo prints.
        _ if query == CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => "pixels",
        Unit::Plain | Unit::Hex => match query.kind {
            Kind::Version => "major, minor and patch in 10, 10 and 12 bits",
            _ => "none",
        },
        Unit::Memory => "bytes",
        Unit::Kibibytes => "KiB",
        Unit::Bits => "bits",
        Unit::BitPositions => "one bit each",
        Unit::Epoch => "ns since 1970",
        Unit::Suffix(suffix) => suffix.trim(),
    }
}
