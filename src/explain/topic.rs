use crate::finding::About;
use crate::opencl::errors::{NVIDIA_KERNEL_FAULT, cuda_error, opencl_error};
use crate::opencl::{Kind, Query, Unit};
use crate::print::style::{STRONG, paint};
use crate::text::wrapped;

const WIDTH: usize = 96;

const KERNEL_FAULT: &str = "OpenCL does not define this code. NVIDIA's driver returns it, from the next call that waits, after a \
    kernel made an illegal or misaligned memory access; it also follows failed OpenGL sharing. `clscope check KERNEL.cl` \
    looks for the line without running anything, and `clscope trace --sync -- PROGRAM` names the kernel and checks it.";
const HASHCAT_UNKNOWN: &str = "This is no OpenCL code. hashcat prints it for any number missing from its table, so the real \
    value is lost. After clWaitForEvents or clFinish it is usually NVIDIA's -9999: a kernel made an illegal or misaligned \
    memory access. `clscope check KERNEL.cl` looks for the line, and `clscope trace -- hashcat ...` shows the real code. \
    After clCreateContext it is usually a CUDA code such as 999: run `clscope doctor`.";

#[derive(Clone, Copy)]
pub enum Topic {
    Code(i32),
    HashcatUnknown,
    Query(&'static Query),
    Rule(&'static About),
}

impl Topic {
    pub fn of_code(code: i32) -> Option<Topic> {
        (code == NVIDIA_KERNEL_FAULT || opencl_error(code).or(cuda_error(code)).is_some())
            .then_some(Topic::Code(code))
    }

    pub fn title(&self) -> String {
        match *self {
            Topic::Code(code) => opencl_error(code)
                .or(cuda_error(code))
                .map_or(format!("{code}, from NVIDIA's driver"), |error| {
                    format!("{} ({code})", error.name)
                }),
            Topic::HashcatUnknown => "CL_UNKNOWN_ERROR, from hashcat".into(),
            Topic::Query(query) => format!("{} ({:#06x})", query.name, query.value),
            Topic::Rule(about) => about.id.into(),
        }
    }

    fn paragraphs(&self) -> Vec<String> {
        match *self {
            Topic::Code(code) => match (opencl_error(code), cuda_error(code)) {
                (Some(error), _) => vec![error.causes.into()],
                (_, Some(error)) => vec![
                    format!(
                        "{code} is no OpenCL code. It matches a CUDA one, which NVIDIA's driver appears to let through."
                    ),
                    error.causes.into(),
                ],
                _ => vec![KERNEL_FAULT.into()],
            },
            Topic::HashcatUnknown => vec![HASHCAT_UNKNOWN.into()],
            Topic::Query(query) => query_paragraphs(query),
            Topic::Rule(about) => vec![about.summary.into(), about.details.into()],
        }
    }

    pub fn describe(&self) -> String {
        let lines = self
            .paragraphs()
            .into_iter()
            .flat_map(|paragraph| wrapped(&paragraph, WIDTH));
        format!(
            "{}\n{}",
            paint(STRONG, &self.title()),
            lines.map(|line| format!("  {line}\n")).collect::<String>()
        )
    }
}

fn query_paragraphs(query: &Query) -> Vec<String> {
    let unit = match query.unit {
        Unit::Plain | Unit::Hex if matches!(query.kind, Kind::Version) => {
            "major, minor and patch in 10, 10 and 12 bits"
        }
        Unit::Plain | Unit::Hex => "none",
        Unit::Memory => "bytes",
        Unit::Kibibytes => "KiB",
        Unit::Bits => "bits",
        Unit::BitPositions => "one bit each",
        Unit::Epoch => "ns since 1970",
        Unit::Suffix(suffix) => suffix.trim(),
    };
    let symbols = query.kind.names().map(|names| {
        names
            .items
            .iter()
            .map(|name| name.symbol)
            .collect::<Vec<_>>()
            .join(", ")
    });
    let rows = [
        ("Type", query.kind.c_type().to_owned()),
        ("Unit", unit.to_owned()),
        ("Values", symbols.unwrap_or_default()),
        ("Needs", query.gate.to_string()),
        ("Also named", query.aliases.join(", ")),
        (
            "In clinfo",
            if query.is_known_to_clinfo() {
                query.label.trim().to_owned()
            } else {
                String::new()
            },
        ),
    ];
    let rows = rows
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label}: {value}"));
    std::iter::once(query.meaning.to_owned())
        .chain(rows)
        .collect()
}
