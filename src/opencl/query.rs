//! What is known of a query: one row of the tables in `queries.rs`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::gate::Gate;
use super::names::Names;
use super::queries::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
use super::{DEVICE_QUERIES, Key, LOADER_QUERIES, PLATFORM_QUERIES};

/// The one query that takes a context and a build to answer. Its outcome is therefore also the
/// record of whether a device could build the test kernel.
pub const KERNEL_MULTIPLE: Key<u64> = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;

/// Something that can be asked of a platform, a device or the loader.
#[derive(Debug)]
pub struct Query {
    /// The Khronos name, which is also its key in a snapshot.
    pub name: &'static str,
    /// Its names in other versions of the headers.
    pub aliases: &'static [&'static str],
    /// The number that is passed to `clGet…Info`.
    pub value: u32,
    pub scope: Scope,
    pub kind: Kind,
    pub unit: Unit,
    /// When it may be asked.
    pub gate: Gate,
    /// The number that clinfo's plain layout shows when the query fails; 0 if clinfo lacks it.
    pub human_row: u16,
    /// The same for `clinfo --raw`.
    pub raw_row: u16,
    /// clinfo's label, whose leading spaces are the row's extra indentation. A query without one is
    /// kept in snapshots and not printed.
    pub label: &'static str,
    /// A sentence for `explain`.
    pub meaning: &'static str,
}

impl PartialEq for Query {
    fn eq(&self, other: &Query) -> bool {
        self.name == other.name
    }
}

/// What a query is asked of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Platform,
    Device,
    Loader,
}

/// The declared type of an answer.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Text,
    Bool,
    Uint,
    Ulong,
    Size,
    Version,
    Flags(&'static Names),
    Enum(&'static Names),
    Uints,
    Ulongs,
    Sizes,
    Enums(&'static Names),
    Properties(&'static Names),
    ExtProperties(&'static Names),
    NameVersions,
    /// An array of pointers to strings.
    Strings,
    Uuid,
    Luid,
    PciBusInfo,
    TopologyAmd,
    QueueFamilies,
    Handle,
    Handles,
    /// No specification gives the type, so it is never asked.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Plain,
    Hex,
    Memory,
    Kibibytes,
    Bits,
    BitPositions,
    /// Nanoseconds since 1970.
    Epoch,
    Suffix(&'static str),
}

impl Kind {
    /// Bytes in the value, or in one element of a list.
    pub fn width(self) -> usize {
        use Kind::*;
        match self {
            Text | Unknown => 1,
            Bool | Uint | Version | Enum(_) | Uints | Enums(_) => 4,
            Ulong | Flags(_) | Ulongs | ExtProperties(_) | Luid => 8,
            Size | Sizes | Properties(_) | Strings | Handle | Handles => size_of::<usize>(),
            Uuid | PciBusInfo => 16,
            TopologyAmd => 24,
            NameVersions => 68,
            QueueFamilies => 88,
        }
    }

    pub fn is_number(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Uint | Ulong | Size | Version | Flags(_) | Enum(_) | Handle
        )
    }

    pub fn is_number_list(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Uints | Ulongs | Sizes | Enums(_) | Properties(_) | ExtProperties(_) | Handles
        )
    }

    pub fn is_list(self) -> bool {
        self.is_number_list()
            || matches!(
                self,
                Kind::NameVersions | Kind::Strings | Kind::QueueFamilies
            )
    }

    pub fn has_fixed_size(self) -> bool {
        !self.is_list() && !matches!(self, Kind::Text | Kind::Unknown)
    }

    pub fn names(self) -> Option<&'static Names> {
        use Kind::*;
        match self {
            Flags(names) | Enum(names) | Enums(names) | Properties(names)
            | ExtProperties(names) => Some(names),
            _ => None,
        }
    }

    pub fn c_type(self) -> &'static str {
        use Kind::*;
        match self {
            Text => "char[]",
            Bool => "cl_bool",
            Uint | Enum(_) => "cl_uint",
            Ulong => "cl_ulong",
            Size => "size_t",
            Version => "cl_version",
            Flags(_) => "cl_bitfield",
            Uints | Enums(_) => "cl_uint[]",
            Ulongs | ExtProperties(_) => "cl_ulong[]",
            Sizes => "size_t[]",
            Properties(_) => "intptr_t[]",
            NameVersions => "cl_name_version[]",
            Strings => "const char*[]",
            Uuid => "cl_uchar[16]",
            Luid => "cl_uchar[8]",
            PciBusInfo => "cl_device_pci_bus_info_khr",
            TopologyAmd => "cl_device_topology_amd",
            QueueFamilies => "cl_queue_family_properties_intel[]",
            Handle => "handle",
            Handles => "cl_device_id[]",
            Unknown => "unknown",
        }
    }
}

impl Query {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// As `--prop` matches. The part is in upper case.
    pub fn name_holds(&self, part: &str) -> bool {
        self.name.to_uppercase().contains(part)
    }

    /// Many of the others belong to a later revision of their extension, which an older driver rightly refuses.
    pub fn is_known_to_clinfo(&self) -> bool {
        self.raw_row != 0 || self.name.ends_with("_NAME") || self == KERNEL_MULTIPLE
    }

    /// The label, or the name of a query that has none.
    pub fn title(&self) -> &'static str {
        if self.label.is_empty() {
            self.name
        } else {
            self.label.trim_start()
        }
    }
}

pub fn all_queries() -> impl Iterator<Item = &'static Query> {
    PLATFORM_QUERIES
        .iter()
        .chain(DEVICE_QUERIES)
        .chain(LOADER_QUERIES)
}

/// The row for a name or an alias.
pub fn query(name: &str) -> Option<&'static Query> {
    static BY_NAME: LazyLock<HashMap<&str, &Query>> = LazyLock::new(|| {
        all_queries()
            .flat_map(|query| query.names().map(move |name| (name, query)))
            .collect()
    });
    BY_NAME.get(name).copied()
}
