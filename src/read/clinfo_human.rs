//! clinfo's default layout, from release 2.0 on.

use std::sync::LazyLock;

use super::damage::SOFT_BREAK;
use super::scan::{Field, Labels, flatten_own};
use super::sections::{Sections, code_after_error};
use super::value;
use crate::layout::clinfo::{self as layout, Merged, Shape, as_clinfo_spells};
use crate::opencl::names::{Name, Style};
use crate::opencl::{
    DEVICE_QUERIES, KERNEL_MULTIPLE, Kind, LOADER_QUERIES, PLATFORM_QUERIES, Query, query,
};
use crate::report::null_call;
use crate::report::{Answer, NullCall, Report, Step};
use crate::text::pattern;
use crate::text::prefix;

enum Label {
    PlatformCount,
    DeviceCount,
    OfflineCount,
    PlatformsError,
    DevicesError,
    Platform(&'static Query),
    Device(&'static Query),
    Loader(&'static Query),
    /// A Yes or No row under a bit field.
    Bit(&'static Name),
    NullCall(String),
    BuildLog,
    /// Holds no value, but ends the one before.
    Heading,
}

/// Labels of other releases.
const FORMER_LABELS: [(&str, &str); 10] = [
    (
        "Preferred work group size multiple",
        KERNEL_MULTIPLE.query().name,
    ),
    (
        "Global Memory cache line",
        "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE",
    ),
    (
        "Latest comfornace test passed",
        "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED",
    ),
    (
        "Local memory syze per CU (AMD)",
        "CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD",
    ),
    ("Available core IDs", "CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM"),
    ("Available job slots", "CL_DEVICE_JOB_SLOTS_ARM"),
    ("Graphics IP", "CL_DEVICE_GFXIP_MAJOR_AMD"),
    (
        "NVIDIA Compute Capability",
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV",
    ),
    (
        "Externa memory padding (QCOM)",
        "CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM",
    ),
    ("Terminate capability", "CL_DEVICE_TERMINATE_CAPABILITY_KHR"),
];

static LABELS: LazyLock<Labels<Label>> = LazyLock::new(|| {
    let headings = layout::HEADINGS.map(|(label, ..)| label).into_iter();
    let headings = headings.chain([
        layout::NULL_HEADING,
        layout::LOADER_HEADING,
        layout::LOCAL_THREAD_ROW,
        "NOTE:",
    ]);
    let null_calls = [
        null_call::NULL_NAME,
        null_call::NULL_DEVICES,
        null_call::NULL_DEFAULT,
        null_call::NULL_OTHER,
    ]
    .map(String::from)
    .into_iter();
    let null_calls = null_calls.chain(
        null_call::NULL_CONTEXT_TYPES.map(|(name, _)| null_call::null_context_of_type(name)),
    );
    let bits = DEVICE_QUERIES
        .iter()
        .filter(|query| has_bit_rows(query))
        .flat_map(|query| query.kind.names())
        .flat_map(|names| names.items);
    let labelled = |queries: &'static [Query], meaning: fn(&'static Query) -> Label| {
        queries
            .iter()
            .filter(|query| !query.label.is_empty())
            .map(move |query| (query.label, meaning(query)))
    };
    let fixed = [
        (layout::PLATFORM_COUNT, Label::PlatformCount),
        (layout::DEVICE_COUNT, Label::DeviceCount),
        (layout::OFFLINE_COUNT, Label::OfflineCount),
        (as_clinfo_spells(layout::OFFLINE_COUNT), Label::OfflineCount),
        ("number of platforms", Label::PlatformsError),
        ("number of devices", Label::DevicesError),
        (layout::BUILD_LOG_HEADING, Label::BuildLog),
    ];
    let all = fixed
        .into_iter()
        .chain(labelled(PLATFORM_QUERIES, Label::Platform))
        .chain(labelled(DEVICE_QUERIES, Label::Device))
        .chain(labelled(LOADER_QUERIES, Label::Loader))
        .chain(
            FORMER_LABELS
                .iter()
                .filter_map(|(label, name)| Some((*label, Label::Device(query(name)?)))),
        )
        .chain(bits.map(|name| (name.label, Label::Bit(name))))
        .chain(headings.map(|label| (label, Label::Heading)))
        .map(|(label, meaning)| (label.to_owned(), meaning));
    Labels::new(all.chain(null_calls.map(|call| (call.clone(), Label::NullCall(call)))))
        .only_where(fits)
});

fn has_bit_rows(query: &Query) -> bool {
    matches!(query.kind, Kind::Flags(names) if names.style == Style::Rows)
}

/// Short labels such as `int` and `Local` are also words in values.
fn fits(label: &Label, after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t', '\n', SOFT_BREAK]);
    let is_numeric = after.starts_with(|c: char| c.is_ascii_digit() || c == '<' || c == '?');
    match label {
        Label::PlatformCount | Label::DeviceCount | Label::OfflineCount => is_numeric,
        Label::PlatformsError | Label::DevicesError => after.starts_with(": error"),
        Label::Bit(_) => after.starts_with(['Y', 'N']) || after.is_empty(),
        // The same words stand inside each of Intel's queue families.
        Label::Device(query) if query.name == "CL_DEVICE_QUEUE_PROPERTIES" => {
            !pattern!("^(?:Out-of-order execution|Profiling|,| )*Capabilities")
                .is_match(&flatten_own(prefix(after, 400)))
        }
        Label::Device(query) if query.label.trim().len() <= 6 => is_numeric,
        // With a colon, it is another tool's label.
        _ => !after.starts_with(':'),
    }
}

pub fn read(text: &str) -> Option<Report> {
    let fields = LABELS.fields(text);
    let mut reader = Reader::default();
    for (index, field) in fields.iter().enumerate() {
        if !reader.field(field, fields.get(index + 1).map(|next| next.meaning)) {
            break;
        }
    }
    reader.sections.finish(Some("CL_DEVICE_EXTENSIONS"))
}

#[derive(Default)]
struct Reader {
    sections: Sections,
    /// The bit field whose rows come next.
    bit_field: Option<(&'static Query, u64)>,
    build_log: Option<String>,
    /// How far the first name was indented. Deeper ones are the NULL section's, even if `grep` dropped its heading.
    name_indent: Option<usize>,
}

impl Reader {
    /// Returns false at the end of the report.
    fn field(&mut self, field: &Field<Label>, next: Option<&Label>) -> bool {
        let count = || value::number(&field.block());
        let bit_field = self.bit_field.take();
        match field.meaning {
            Label::PlatformCount => {
                return count().is_none_or(|count| self.sections.platform_count(count));
            }
            Label::DeviceCount => count()
                .into_iter()
                .for_each(|count| self.sections.device_count(count)),
            Label::OfflineCount => self.sections.offline_devices(),
            Label::PlatformsError => code_after_error(&field.all())
                .into_iter()
                .for_each(|code| self.sections.platforms_failed(code)),
            Label::DevicesError => self.devices_error(field),
            Label::Platform(query) | Label::Device(query)
                if self.is_in_null_section(query, field) =>
            {
                self.null_name(query, field)
            }
            Label::Platform(query) if query.name == "CL_PLATFORM_NAME" => {
                let heads_devices = next.map(|next| {
                    matches!(
                        next,
                        Label::DeviceCount | Label::Device(_) | Label::DevicesError
                    )
                });
                self.sections
                    .platform_name(value::answer(query, field, true), heads_devices);
            }
            Label::Platform(query) => self
                .sections
                .platform_answer(query.name, value::answer(query, field, true)),
            Label::Device(query) => self.device_row(query, field, next),
            Label::Bit(name) => self.bit(bit_field, name, field, next),
            Label::Loader(query) => {
                let answers = &mut self.sections.report.loader.get_or_insert_default().answers;
                value::answer(query, field, true)
                    .into_iter()
                    .for_each(|answer| answers.record(query.name, answer));
            }
            Label::NullCall(call) => self
                .sections
                .report
                .null_platform
                .push(null_call(call, &field.text())),
            Label::BuildLog => {
                self.build_log = Some(prefix(field.rest, 4096).trim().replace(SOFT_BREAK, ""))
            }
            Label::Heading => {}
        }
        true
    }

    /// clinfo lists devices before it prints their platform's heading, and stops at an error.
    fn devices_error(&mut self, field: &Field<Label>) {
        if self.sections.has_platform() && self.sections.platform().device_count.is_some() {
            self.sections.next_platform();
        }
        code_after_error(&field.all())
            .into_iter()
            .for_each(|code| self.sections.devices_failed(code));
    }

    fn is_in_null_section(&mut self, query: &Query, field: &Field<Label>) -> bool {
        let is_indented = query.name.ends_with("_NAME")
            && field.margin.bytes().all(|byte| byte == b' ')
            && field.rest.starts_with("    ");
        self.sections.is_certain |= is_indented;
        let indent = field.margin.len();
        !self.sections.report.null_platform.is_empty()
            || (is_indented && indent >= 2 && *self.name_indent.get_or_insert(indent) + 2 == indent)
    }

    fn null_name(&mut self, query: &Query, field: &Field<Label>) {
        match (self.sections.report.null_platform.last_mut(), query.name) {
            (Some(call), "CL_PLATFORM_NAME") => call.platform_name = Some(field.text()),
            (Some(call), "CL_DEVICE_NAME") => call.device_names.push(field.text()),
            _ => {}
        }
    }

    fn device_row(&mut self, query: &'static Query, field: &Field<Label>, next: Option<&Label>) {
        if let Some((name, error)) = field
            .rest
            .contains('<')
            .then(|| value::placeholder(query, &field.all()))
            .flatten()
        {
            let is_build = matches!(
                error,
                Answer::Error {
                    step: Some(Step::CreateKernel | Step::BuildProgram),
                    ..
                }
            );
            self.sections.device_answer(name, Some(error));
            if is_build {
                self.sections.device().build_log = self.build_log.take();
            }
        } else if let Some(merged) = layout::merged_row(query.name) {
            self.merged(merged, field);
        } else if has_bit_rows(query) {
            self.bit_field = matches!(next, Some(Label::Bit(_))).then_some((query, 0));
        } else {
            self.sections
                .device_answer(query.name, value::answer(query, field, true));
        }
    }

    /// The value is known only once its last row has been seen.
    fn bit(
        &mut self,
        bit_field: Option<(&'static Query, u64)>,
        name: &Name,
        field: &Field<Label>,
        next: Option<&Label>,
    ) {
        let (Some((query, bits)), Some(is_set)) = (bit_field, value::flag(&field.block())) else {
            return;
        };
        let bits = bits | if is_set { name.value } else { 0 };
        match next {
            Some(Label::Bit(_)) => self.bit_field = Some((query, bits)),
            Some(_) => self.sections.device().answers.set_value(query.name, bits),
            None => {}
        }
    }

    fn merged(&mut self, merged: &Merged, field: &Field<Label>) {
        let text = field.block();
        if field.is_open_ended() && !text.ends_with(['s', 'n', ')']) {
            return;
        }
        let answers = &mut self.sections.device().answers;
        if merged.shape == Shape::NvidiaAddress {
            let mut found = Default::default();
            value::pci_address(&text).into_iter().for_each(|address| {
                value::set_pci_address(&mut found, address, text.matches(':').count() > 1)
            });
            return answers.properties.extend(found.properties);
        }
        let list = pattern!(r"^[0-9?]+(?: ?[x./] ?[0-9?]+)*")
            .find(&text)
            .map_or("", |list| list.as_str());
        for (name, number) in merged.members.iter().zip(list.split(['x', '.', '/'])) {
            answers
                .properties
                .extend(value::number(number).map(|number| (name.to_string(), number.into())));
        }
        if let Some(order) = pattern!("^[0-9?]+, (Little|Big)")
            .captures(&text)
            .filter(|_| merged.shape == Shape::AddressBits)
        {
            answers.set_value(merged.members[1], &order[1] == "Little");
        }
    }
}

fn null_call(call: &str, result: &str) -> NullCall {
    let mut row = NullCall {
        call: call.into(),
        ..NullCall::default()
    };
    let bracketed = pattern!(r"\[(.*?)\??\]")
        .captures(result)
        .map(|found| found[1].to_owned());
    if let Some(error) = pattern!(r"^<.*: error (-?[0-9]+)>").captures(result) {
        row.code = error[1].parse().ok();
    } else if let Some((code, _)) = layout::NULL_RESULTS
        .iter()
        .find(|(_, words)| result.starts_with(words))
    {
        (row.code, row.platform_name) = (Some(*code), bracketed);
    } else if result.starts_with("Success") {
        (row.code, row.platform_suffix) = (Some(0), bracketed);
    } else if call == null_call::NULL_NAME && !result.is_empty() && !result.starts_with('<') {
        (row.code, row.platform_name) = (Some(0), Some(result.into()));
    } else {
        row.problem = Some(
            result
                .trim_matches(['<', '>'])
                .replace("plaforms", "platforms"),
        );
    }
    row
}
