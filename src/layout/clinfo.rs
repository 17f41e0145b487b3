//! What clinfo's layouts have beyond the query table, which gives each query one label: shared
//! rows, headings, the words for failures, and misspellings.

use crate::opencl::errors::{
    DEVICE_NOT_AVAILABLE, DEVICE_NOT_FOUND, INVALID_DEVICE_TYPE, INVALID_PLATFORM,
};
use crate::opencl::names::{self, Name, Names, Style};
use crate::opencl::queries::*;
use crate::opencl::{Kind, Query, Unit};
use crate::report::Step;

pub const PLATFORM_COUNT: &str = "Number of platforms";
pub const DEVICE_COUNT: &str = "Number of devices";
pub const OFFLINE_COUNT: &str = "Number of offline devices (AMD)";
pub const RAW_PLATFORM_COUNT: &str = "#PLATFORMS";
pub const RAW_DEVICE_COUNT: &str = "#DEVICES";
pub const RAW_OFFLINE_COUNT: &str = "#OFFDEVICES";

pub const NULL_HEADING: &str = "NULL platform behavior";
pub const LOADER_HEADING: &str = "ICD loader properties";
pub const BUILD_LOG_HEADING: &str = "=== CL_PROGRAM_BUILD_LOG ===";

/// Stands under the host's queue properties, and says only that the device has the extension.
pub const LOCAL_THREAD_ROW: &str = "  Local thread execution (Intel)";
/// Stands for an empty value, or for a type that the device lacks.
pub const NOT_APPLICABLE: &str = "(n/a)";

/// Several queries on one row of the human layout, under the label that they share.
pub struct MergedRow {
    /// In the order in which their values stand.
    pub members: &'static [&'static Query],
    pub shape: Shape,
}

/// How the values of a merged row are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `8.6`
    Version,
    /// `8192x8192 pixels`
    Pixels,
    /// `16 / 8`, the preferred width and the native one.
    VectorWidths,
    /// `64, Little-Endian`
    AddressBits,
    /// `PCI-E, 0000:01:00.0`
    NvidiaAddress,
}

macro_rules! merged_rows {
    ($($shape:ident: $($member:ident),+;)*) => {
        &[$(MergedRow { members: &[$($member.query()),+], shape: Shape::$shape }),*]
    };
}

static MERGED_ROWS: &[MergedRow] = merged_rows! {
    NvidiaAddress: CL_DEVICE_PCI_BUS_ID_NV, CL_DEVICE_PCI_SLOT_ID_NV, CL_DEVICE_PCI_DOMAIN_ID_NV;
    Version: CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV;
    Version: CL_DEVICE_GFXIP_MAJOR_AMD, CL_DEVICE_GFXIP_MINOR_AMD;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
    VectorWidths: CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE;
    AddressBits: CL_DEVICE_ADDRESS_BITS, CL_DEVICE_ENDIAN_LITTLE;
    Pixels: CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    Pixels: CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL, CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL;
    Pixels: CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH;
};

/// The row that the query shares with others, if it does.
pub fn merged_row(query: &Query) -> Option<&'static MergedRow> {
    MERGED_ROWS.iter().find(|row| row.members.contains(&query))
}

/// A row of the human layout that stands above a group of queries, and is no query itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Heading {
    Partition,
    VectorSizes,
    UnifiedSharedMemory,
    AtomicAlignment,
}

impl Heading {
    pub const ALL: [Heading; 4] = [
        Heading::Partition,
        Heading::VectorSizes,
        Heading::UnifiedSharedMemory,
        Heading::AtomicAlignment,
    ];

    /// The heading that stands directly above the query's row.
    pub fn above(query: &Query) -> Option<Heading> {
        let mut headings = Heading::ALL.into_iter();
        headings.find(|heading| query == heading.first_query())
    }

    pub fn label(self) -> &'static str {
        match self {
            Heading::Partition => "Device Partition",
            Heading::VectorSizes => "Preferred / native vector sizes",
            Heading::UnifiedSharedMemory => "Unified Shared Memory (USM)",
            Heading::AtomicAlignment => "Preferred alignment for atomics",
        }
    }

    fn first_query(self) -> &'static Query {
        match self {
            Heading::Partition => CL_DEVICE_PARTITION_MAX_SUB_DEVICES.query(),
            Heading::VectorSizes => CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR.query(),
            Heading::UnifiedSharedMemory => CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL.query(),
            Heading::AtomicAlignment => CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT.query(),
        }
    }

    fn last_query(self) -> &'static Query {
        match self {
            Heading::Partition => CL_DEVICE_AFFINITY_DOMAINS_EXT.query(),
            Heading::VectorSizes => CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE.query(),
            Heading::UnifiedSharedMemory => CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL.query(),
            Heading::AtomicAlignment => CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT.query(),
        }
    }

    /// The queries that stand under it. They follow each other in the query table.
    pub fn queries(self) -> &'static [Query] {
        let index_of = |wanted| {
            let index = DEVICE_QUERIES.iter().position(|query| query == wanted);
            index.expect("headings stand among a device's queries")
        };
        &DEVICE_QUERIES[index_of(self.first_query())..=index_of(self.last_query())]
    }
}

/// The names of a bit field's bits, if the human layout gives each a row with Yes or No.
pub fn bit_rows(query: &Query) -> Option<&'static Names> {
    match query.kind {
        Kind::Flags(names) if names.style == Style::Rows => Some(names),
        _ => None,
    }
}

/// The bits of a bit field that the raw layout shows when they are set. It is every bit for any
/// other query.
pub fn bits_shown_raw(query: &Query) -> u64 {
    /// Release 3.0.25 prints these twice, and never those for local memory.
    const GLOBAL_ATOMICS: u64 = 0b111;
    match query.kind {
        Kind::Flags(bits) if std::ptr::eq(bits, &names::FLOAT_ATOMICS) => GLOBAL_ATOMICS,
        // Of this field alone, it drops the bits that have no name.
        Kind::Flags(bits) if std::ptr::eq(bits, &names::DEVICE_ENQUEUE) => named_bits(bits),
        _ => bits_of_precision(query),
    }
}

/// The same for the human layout, where a bit without a name also has no row.
pub fn bits_shown_human(query: &Query) -> u64 {
    bits_shown_raw(query) & bit_rows(query).map_or(u64::MAX, named_bits)
}

fn named_bits(names: &Names) -> u64 {
    !names.unnamed_in(u64::MAX)
}

/// For floating point, the bits that the precision can have. It is every bit for any other query.
pub fn bits_of_precision(query: &Query) -> u64 {
    /// `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`, which only single precision has.
    const CORRECT_ROUNDING: u64 = 1 << 7;
    const OF_ANY_PRECISION: u64 = CORRECT_ROUNDING - 1;
    if query == CL_DEVICE_SINGLE_FP_CONFIG {
        OF_ANY_PRECISION | CORRECT_ROUNDING
    } else if query == CL_DEVICE_HALF_FP_CONFIG || query == CL_DEVICE_DOUBLE_FP_CONFIG {
        OF_ANY_PRECISION
    } else {
        u64::MAX
    }
}

const fn name(value: u64, symbol: &'static str, label: &'static str) -> Name {
    Name {
        value,
        symbol,
        label,
    }
}

/// clinfo's own words for the float atomics. In its human layout each is a row with Yes or No.
#[rustfmt::skip]
pub static FLOAT_ATOMIC_NAMES: &[Name] = &[
    name(1 << 0,  "CL_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT", "Global Load/Store"),
    name(1 << 1,  "CL_GLOBAL_FP_ATOMIC_ADD_EXT",        "Global Add"),
    name(1 << 2,  "CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXT",    "Global Min/Max"),
    name(1 << 16, "CL_LOCAL_FP_ATOMIC_LOAD_STORE_EXT",  "Local Load/Store"),
    name(1 << 17, "CL_LOCAL_FP_ATOMIC_ADD_EXT",         "Local Add"),
    name(1 << 18, "CL_LOCAL_FP_ATOMIC_MIN_MAX_EXT",     "Local Min/Max"),
];

/// The words that some release of clinfo has for these bits, and clscope does not.
pub fn other_names(of: &Names) -> &'static [Name] {
    #[rustfmt::skip]
    static SCHEDULING: &[Name] = &[
        name(1 << 7, "CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM", "Compute unit limit"),
    ];
    #[rustfmt::skip]
    static MUTABLE_DISPATCH: &[Name] = &[
        name(1 << 1, "CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR", "Local Offset"),
    ];
    if std::ptr::eq(of, &names::FLOAT_ATOMICS) {
        FLOAT_ATOMIC_NAMES
    } else if std::ptr::eq(of, &names::SCHEDULING_ARM) {
        SCHEDULING
    } else if std::ptr::eq(of, &names::MUTABLE_DISPATCH) {
        MUTABLE_DISPATCH
    } else {
        &[]
    }
}

/// Whether a list of these values is one of sets, each closed by 0. Intel's list of APIs that can
/// be used together is.
pub fn is_grouped(names: &Names) -> bool {
    std::ptr::eq(names, &names::INTEROP)
}

/// clinfo's words for a code that a call without a platform returns.
pub struct NullResult {
    pub code: i32,
    pub words: &'static str,
}

#[rustfmt::skip]
pub const NULL_RESULTS: [NullResult; 4] = [
    NullResult { code: INVALID_PLATFORM,     words: "No platform" },
    NullResult { code: DEVICE_NOT_FOUND,     words: "No devices found in platform" },
    NullResult { code: DEVICE_NOT_AVAILABLE, words: "No devices available in platform" },
    NullResult { code: INVALID_DEVICE_TYPE,  words: "Invalid device type for platform" },
];

/// Whether clinfo asks for the size of the answer before it asks for the answer. Only then does
/// the placeholder of a failure tell which of the two calls failed.
pub fn asks_size_first(query: &Query) -> bool {
    !query.kind.has_fixed_size()
        && query.unit != Unit::Kibibytes
        && !matches!(query.kind, Kind::Handles)
}

/// How a placeholder names a step of the test kernel: `<getWGsizes:1954: build program : …>`.
pub struct KernelStep {
    pub step: Step,
    /// The line of clinfo's source.
    pub line: u16,
    pub words: &'static str,
}

#[rustfmt::skip]
pub const KERNEL_STEPS: [KernelStep; 5] = [
    KernelStep { step: Step::CreateContext, line: 1950, words: "create context" },
    KernelStep { step: Step::CreateProgram, line: 1952, words: "create program" },
    KernelStep { step: Step::BuildProgram,  line: 1954, words: "build program" },
    KernelStep { step: Step::CreateKernel,  line: 1980, words: "create kernel" },
    KernelStep { step: Step::KernelInfo,    line: 1983, words: "get kernel info" },
];

/// The text with clinfo's misspelling, if it has one. Scripts match those, so they are kept.
pub fn as_clinfo_spells(text: &str) -> &str {
    match text {
        "Opaque Win32" => "Opaqe Win32",
        "Controlled Failure" => "Controlled Failurure",
        "CL_EGL_DISPLAY_KHR" => "CL_EGL_DISPALY_KHR",
        OFFLINE_COUNT => "Number of offine devices (AMD)",
        "error: no devices in non-default platforms" => "error: no devices in non-default plaforms",
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The printer writes a merged row once for each run of queries that have one label.
    #[test]
    fn the_members_of_a_merged_row_are_one_run_of_the_query_table() {
        for row in MERGED_ROWS {
            let mut runs = DEVICE_QUERIES.chunk_by(|a, b| a.label == b.label);
            let run = runs.find(|run| run.contains(row.members[0])).unwrap();
            assert_eq!(run.len(), row.members.len(), "{}", run[0].name);
            assert!(run.iter().all(|query| row.members.contains(&query)));
        }
    }

    #[test]
    fn no_other_query_has_come_between_those_under_a_heading() {
        let counts = Heading::ALL.map(|heading| heading.queries().len());
        assert_eq!(counts, [5, 14, 5, 3]);
    }
}
