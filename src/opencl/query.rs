//! What is known of a query: one row of the tables in `queries.rs`.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Key;
use super::gate::Gate;
use super::names::Names;
use super::queries::*;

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
    /// The number that clinfo's plain layout shows when the query fails. It is 0 for a table's
    /// first row, and where clinfo shows none.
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

/// The declared type of an answer. `c_type` spells each as the headers do.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Text,
    Bool,
    Uint,
    Ulong,
    /// A number as wide as a pointer on the host.
    Size,
    /// A major, a minor and a patch number, packed into one.
    Version,
    /// A bit field.
    Flags(&'static Names),
    /// One of several named values.
    Enum(&'static Names),
    Uints,
    Ulongs,
    Sizes,
    /// A list of named values.
    Enums(&'static Names),
    /// A list of named values about sub-devices, each as wide as a pointer.
    Properties(&'static Names),
    /// The same from `cl_ext_device_fission`, where each has 64 bits.
    ExtProperties(&'static Names),
    /// A list of names, each with a packed version.
    NameVersions,
    /// An array of pointers to strings.
    Strings,
    /// Bytes that identify a device or a driver, which a report keeps as text.
    Uuid,
    /// Windows' id of an adapter, which a report keeps as text.
    Luid,
    /// A PCI address in Khronos's structure, which a report keeps as text.
    PciBusInfo,
    /// A PCI address in AMD's structure, which a report keeps as text.
    TopologyAmd,
    /// A list of the engines of an Intel GPU, each with what its queues can do.
    QueueFamilies,
    /// A platform or a device. Its value means nothing outside the process that asked.
    Handle,
    /// A list of devices.
    Handles,
    /// No specification gives the type, so it is never asked.
    Unknown,
}

/// What a number counts, and so how it is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// A count, or no number at all.
    Plain,
    /// An id or a mask, which is shown in hexadecimal.
    Hex,
    /// Bytes, which are also shown in a larger unit.
    Memory,
    /// The same, counted in KiB.
    Kibibytes,
    /// Bits, which are also shown as bytes.
    Bits,
    /// A set of small numbers, each of which is the position of a bit.
    BitPositions,
    /// Nanoseconds since 1970.
    Epoch,
    /// What clinfo prints right after the number, such as `MHz` or ` pixels`.
    Suffix(&'static str),
}

/// The room for a name in the structures that hold one.
const NAME_BYTES: usize = 64;

impl Kind {
    /// Bytes in the value, or in one element of a list.
    pub fn width(self) -> usize {
        use Kind::*;
        match self {
            Text | Unknown => 1,
            Bool | Uint | Version | Enum(_) | Uints | Enums(_) => size_of::<u32>(),
            Ulong | Flags(_) | Ulongs | ExtProperties(_) => size_of::<u64>(),
            Size | Sizes | Properties(_) | Strings | Handle | Handles => size_of::<usize>(),
            Uuid => 16,
            Luid => 8,
            // Domain, bus, device and function.
            PciBusInfo => size_of::<[u32; 4]>(),
            // A tag, then five words whose last three bytes are the address.
            TopologyAmd => size_of::<[u32; 6]>(),
            NameVersions => size_of::<u32>() + NAME_BYTES,
            // Properties, capabilities and a padded count come before the name.
            QueueFamilies => size_of::<[u64; 3]>() + NAME_BYTES,
        }
    }

    /// Whether a report keeps the answer as one number.
    pub fn is_number(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Uint | Ulong | Size | Version | Flags(_) | Enum(_) | Handle
        )
    }

    /// Whether a report keeps the answer as a list of numbers.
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

    /// Whether every right answer has exactly `width` bytes.
    pub fn has_fixed_size(self) -> bool {
        !self.is_list() && !matches!(self, Kind::Text | Kind::Unknown)
    }

    /// The names of its bits or its values, if they have any.
    pub fn names(self) -> Option<&'static Names> {
        use Kind::*;
        match self {
            Flags(names) | Enum(names) | Enums(names) | Properties(names)
            | ExtProperties(names) => Some(names),
            _ => None,
        }
    }

    /// The type in C, for `explain`.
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
    /// Its name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// Whether `--prop` selects it by this part of a name, which must be in upper case.
    pub fn name_holds(&self, part: &str) -> bool {
        self.name.to_uppercase().contains(part)
    }

    /// Whether clinfo asks it. Many of the others belong to a later revision of their extension,
    /// which an older driver rightly refuses.
    pub fn is_known_to_clinfo(&self) -> bool {
        // clinfo numbers each table's rows from 0, and asks the kernel's multiple apart from them.
        let is_first_row =
            self == CL_PLATFORM_NAME || self == CL_DEVICE_NAME || self == CL_ICDL_NAME;
        self.raw_row != 0 || is_first_row || self == KERNEL_MULTIPLE
    }

    /// Whether the answer is the names of extensions, with spaces between them.
    pub fn lists_extensions(&self) -> bool {
        self == CL_PLATFORM_EXTENSIONS || self == CL_DEVICE_EXTENSIONS
    }

    /// Whether the answer is those same extensions, each with its revision.
    pub fn lists_extension_versions(&self) -> bool {
        self == CL_PLATFORM_EXTENSIONS_WITH_VERSION || self == CL_DEVICE_EXTENSIONS_WITH_VERSION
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

/// The queries of platforms, then of devices, then of the loader.
pub fn all_queries() -> impl Iterator<Item = &'static Query> {
    PLATFORM_QUERIES
        .iter()
        .chain(DEVICE_QUERIES)
        .chain(LOADER_QUERIES)
}

/// The row for a name or an alias.
pub fn query(name: &str) -> Option<&'static Query> {
    static BY_NAME: LazyLock<HashMap<&str, &Query>> = LazyLock::new(|| {
        let mut by_name = HashMap::new();
        for query in all_queries() {
            by_name.extend(query.names().map(|name| (name, query)));
        }
        by_name
    });
    BY_NAME.get(name).copied()
}
