//! A GPU's generation, by its PCI id. Every rule and every piece of advice that depends on a GPU's
//! age reads this one table.
//!
//! The ids are those of Linux's `pciids.h`, of Mesa's `pci_ids` folder and of NVIDIA's lists of
//! supported GPUs.

use std::ops::RangeInclusive;

use Generation::*;

use super::Family;
use crate::report::host::{AMD, Gpu, INTEL, NVIDIA};

/// GPUs that the same drivers support.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generation {
    /// Radeon HD 4000 and older.
    BeforeEvergreen,
    /// Radeon HD 5000 and 6000.
    Evergreen,
    /// Radeon HD 7700 to R9 390, Kaveri and Kabini: gfx6 and gfx7.
    EarlyGcn,
    /// Tonga, Fiji, Carrizo and the RX 400 and 500 series: gfx8.
    Polaris,
    Vega,
    /// The cards from RX 5000 to RX 7000.
    Navi,
    /// Later cards, and the processors with RDNA graphics.
    LaterAmd,
    /// The accelerators MI100 to MI250, which have no graphics.
    EarlyInstinct,
    /// Those from MI300 on.
    LaterInstinct,

    /// Haswell and older, and Cherry Trail.
    BeforeBroadwell,
    /// Generations 8 to 11.
    BroadwellToIceLake,
    /// Generation 12: Tiger Lake to Raptor Lake, and the Arc A cards.
    TigerLake,
    /// And Arrow Lake.
    MeteorLake,
    /// And the others that only `xe` drives, such as Lunar Lake and Panther Lake.
    Battlemage,

    BeforeMaxwell,
    MaxwellToVolta,
    TuringToAda,
    /// And later.
    Blackwell,
}

/// The first row that holds an id decides.
#[rustfmt::skip]
const PCI_IDS: &[(u16, RangeInclusive<u16>, Generation)] = &[
    (AMD, 0x1304..=0x131d, EarlyGcn),           // Kaveri
    (AMD, 0x6600..=0x666f, EarlyGcn),           // Oland, Bonaire, Hainan
    (AMD, 0x6780..=0x67bf, EarlyGcn),           // Tahiti, Hawaii
    (AMD, 0x6800..=0x683f, EarlyGcn),           // Pitcairn, Cape Verde
    (AMD, 0x684c..=0x684c, EarlyGcn),           // Pitcairn
    (AMD, 0x9830..=0x985f, EarlyGcn),           // Kabini, Mullins
    (AMD, 0x6700..=0x677f, Evergreen),          // Cayman, Barts, Turks, Caicos
    (AMD, 0x6840..=0x685f, Evergreen),          // Turks
    (AMD, 0x6880..=0x68ff, Evergreen),          // Cypress, Juniper, Redwood, Cedar
    (AMD, 0x9640..=0x964f, Evergreen),          // Sumo
    (AMD, 0x9802..=0x980a, Evergreen),          // Palm
    (AMD, 0x9900..=0x99ff, Evergreen),          // Aruba
    (AMD, 0x3150..=0x5fff, BeforeEvergreen),
    (AMD, 0x7100..=0x72ff, BeforeEvergreen),
    (AMD, 0x7834..=0x796f, BeforeEvergreen),
    (AMD, 0x9400..=0x97ff, BeforeEvergreen),
    (AMD, 0x67c0..=0x67ff, Polaris),            // Polaris 10 and 11
    (AMD, 0x6900..=0x694f, Polaris),            // Iceland, Tonga, Vega M
    (AMD, 0x6980..=0x699f, Polaris),            // Polaris 12
    (AMD, 0x6fdf..=0x6fdf, Polaris),            // Polaris 20
    (AMD, 0x7300..=0x730f, Polaris),            // Fiji
    (AMD, 0x9870..=0x98e4, Polaris),            // Carrizo, Stoney
    (AMD, 0x15d8..=0x15e7, Vega),               // Picasso, Raven, Barcelo
    (AMD, 0x1636..=0x1638, Vega),               // Renoir, Cezanne
    (AMD, 0x164c..=0x164c, Vega),               // Lucienne
    (AMD, 0x66a0..=0x66af, Vega),               // Vega 20
    (AMD, 0x6860..=0x687f, Vega),               // Vega 10
    (AMD, 0x69a0..=0x69af, Vega),               // Vega 12
    (AMD, 0x7388..=0x7390, EarlyInstinct),      // MI100
    (AMD, 0x7408..=0x7410, EarlyInstinct),      // MI200
    (AMD, 0x7310..=0x749f, Navi),
    (AMD, 0x74a0..=0x74bf, LaterInstinct),      // MI300
    (AMD, 0x75a0..=0x75bf, LaterInstinct),      // MI350
    (AMD, 0x0000..=0xffff, LaterAmd),

    (INTEL, 0x0042..=0x0a2e, BeforeBroadwell),  // Ironlake to Haswell
    (INTEL, 0x0c02..=0x0f33, BeforeBroadwell),  // Haswell, Bay Trail
    (INTEL, 0x22b0..=0x22b3, BeforeBroadwell),  // Cherry Trail
    (INTEL, 0x2562..=0x2e92, BeforeBroadwell),  // The chipsets, to G45
    (INTEL, 0xa001..=0xa011, BeforeBroadwell),  // Pineview
    (INTEL, 0x1602..=0x163e, BroadwellToIceLake), // Broadwell
    (INTEL, 0x1902..=0x193d, BroadwellToIceLake), // Skylake
    (INTEL, 0x3184..=0x3185, BroadwellToIceLake), // Gemini Lake
    (INTEL, 0x3e90..=0x3ea9, BroadwellToIceLake), // Coffee Lake, Whiskey Lake
    (INTEL, 0x4541..=0x4571, BroadwellToIceLake), // Elkhart Lake
    (INTEL, 0x4e51..=0x4e71, BroadwellToIceLake), // Jasper Lake
    (INTEL, 0x5902..=0x593b, BroadwellToIceLake), // Kaby Lake
    (INTEL, 0x5a84..=0x5a85, BroadwellToIceLake), // Apollo Lake
    (INTEL, 0x87c0..=0x87ca, BroadwellToIceLake), // Amber Lake
    (INTEL, 0x8a50..=0x8a71, BroadwellToIceLake), // Ice Lake
    (INTEL, 0x9b21..=0x9bf6, BroadwellToIceLake), // Comet Lake
    (INTEL, 0x4626..=0x46d4, TigerLake),        // Alder Lake
    (INTEL, 0x4905..=0x4909, TigerLake),        // DG1
    (INTEL, 0x4c80..=0x4c9a, TigerLake),        // Rocket Lake
    (INTEL, 0x5690..=0x56c2, TigerLake),        // Arc A, Flex
    (INTEL, 0x9a40..=0x9af8, TigerLake),
    (INTEL, 0xa720..=0xa7ad, TigerLake),        // Raptor Lake
    (INTEL, 0x7d40..=0x7dd5, MeteorLake),
    (INTEL, 0xb640..=0xb640, MeteorLake),       // Arrow Lake
    (INTEL, 0x6420..=0x64b0, Battlemage),       // Lunar Lake
    (INTEL, 0x674c..=0x6750, Battlemage),       // Crescent Island
    (INTEL, 0xb080..=0xb0b0, Battlemage),       // Panther Lake
    (INTEL, 0xd740..=0xd75f, Battlemage),       // Nova Lake
    (INTEL, 0xe202..=0xe223, Battlemage),
    (INTEL, 0xfd80..=0xfd81, Battlemage),       // Wildcat Lake

    (NVIDIA, 0x0000..=0x133f, BeforeMaxwell),
    (NVIDIA, 0x1340..=0x1dff, MaxwellToVolta),
    (NVIDIA, 0x1e00..=0x28ff, TuringToAda),
    (NVIDIA, 0x2900..=0xffff, Blackwell),
];

impl Generation {
    /// Intel's ids follow no order, so one that the table lacks has no generation.
    pub fn of(gpu: &Gpu) -> Option<Generation> {
        PCI_IDS
            .iter()
            .find(|(vendor, ids, _)| *vendor == gpu.vendor && ids.contains(&gpu.device))
            .map(|(_, _, generation)| *generation)
    }

    /// The newest driver that supports it on Linux, the vendor's own before Mesa's.
    pub fn current_driver(self) -> Option<Family> {
        match self {
            BeforeEvergreen | BeforeBroadwell => None,
            Evergreen => Some(Family::Clover),
            EarlyGcn | Polaris | BroadwellToIceLake => Some(Family::Rusticl),
            Vega | Navi | LaterAmd | EarlyInstinct | LaterInstinct => Some(Family::Amd),
            TigerLake | MeteorLake | Battlemage => Some(Family::IntelGpu),
            BeforeMaxwell | MaxwellToVolta | TuringToAda | Blackwell => Some(Family::Nvidia),
        }
    }

    /// The kernel module under which OpenCL can use it.
    pub fn kernel_module(self) -> &'static str {
        match self {
            BeforeEvergreen | Evergreen | EarlyGcn => "radeon",
            Polaris | Vega | Navi | LaterAmd | EarlyInstinct | LaterInstinct => "amdgpu",
            BeforeBroadwell | BroadwellToIceLake | TigerLake | MeteorLake => "i915",
            Battlemage => "xe",
            BeforeMaxwell | MaxwellToVolta | TuringToAda | Blackwell => "nvidia",
        }
    }

    /// The value of `RUSTICL_ENABLE` for it, if rusticl runs it under that module.
    pub fn rusticl_driver(self) -> Option<&'static str> {
        match self {
            EarlyGcn | Polaris | Vega | Navi | LaterAmd => Some("radeonsi"),
            BroadwellToIceLake | TigerLake | MeteorLake | Battlemage => Some("iris"),
            BeforeEvergreen | Evergreen | BeforeBroadwell => None,
            EarlyInstinct | LaterInstinct => None,
            BeforeMaxwell | MaxwellToVolta | TuringToAda | Blackwell => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_ids_are_told_apart() {
        let cases = [
            (AMD, 0x6738, Some(Evergreen)),
            (AMD, 0x6849, Some(Evergreen)),
            (AMD, 0x684c, Some(EarlyGcn)),
            (AMD, 0x1313, Some(EarlyGcn)),
            (AMD, 0x9851, Some(EarlyGcn)),
            (AMD, 0x67b0, Some(EarlyGcn)),
            (AMD, 0x67df, Some(Polaris)),
            (AMD, 0x9874, Some(Polaris)),
            (AMD, 0x687f, Some(Vega)),
            (AMD, 0x744c, Some(Navi)),
            (AMD, 0x740f, Some(EarlyInstinct)),
            (AMD, 0x74a1, Some(LaterInstinct)),
            (AMD, 0x7550, Some(LaterAmd)),
            (AMD, 0x9442, Some(BeforeEvergreen)),
            (INTEL, 0x0412, Some(BeforeBroadwell)),
            (INTEL, 0x22b0, Some(BeforeBroadwell)),
            (INTEL, 0x3e92, Some(BroadwellToIceLake)),
            (INTEL, 0x46a6, Some(TigerLake)),
            (INTEL, 0xe20b, Some(Battlemage)),
            (INTEL, 0x0bd5, None),
            (NVIDIA, 0x128b, Some(BeforeMaxwell)),
            (NVIDIA, 0x13bb, Some(MaxwellToVolta)),
            (NVIDIA, 0x2335, Some(TuringToAda)),
            (NVIDIA, 0x2b85, Some(Blackwell)),
            (0x15ad, 0x0405, None),
        ];
        for (vendor, device, expected) in cases {
            let gpu = Gpu {
                vendor,
                device,
                ..Gpu::default()
            };
            assert_eq!(Generation::of(&gpu), expected, "{}", gpu.label());
        }
    }
}
