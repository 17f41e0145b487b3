use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "windows-icd-unregistered",
        summary: "Windows does not tell the loader of a GPU's OpenCL driver.",
        details: "The display driver names its OpenCL library in the adapter's registry key. Drivers from Windows \
            Update may leave it out, and an update can leave values under \
            HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors that name deleted files. An empty Vendors key is normal.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.host().filter(|host| host.system == System::Windows) else {
        return Vec::new();
    };
    let stale = host
        .active_libraries()
        .filter(|(_, library)| library.access == Access::Missing)
        .map(|(registration, library)| {
            Finding::new(
                Warning,
                format!("the registered driver {} does not exist", library.name),
            )
            .saw(format!("{} names it", registration.source))
            .advise("Reinstall the GPU vendor's driver and restart, or delete that value.")
            .about(Family::of_library(&library.name).topics())
        });
    let is_unregistered = |gpu: &&Gpu| {
        Family::of_vendor(gpu.vendor).is_some_and(|family| !case.is_registered(family))
    };
    let unregistered = case.unserved_gpus().into_iter().filter(is_unregistered).map(|gpu| {
        Finding::new(case.severity_of_lost_gpu(), format!("{} has no OpenCL driver registered", gpu.address))
            .saw(format!(
                "the adapter {} is present, and no OpenCLDriverName or Vendors value names its vendor's library",
                gpu.label()
            ))
            .advise("Install the vendor's full driver, not the one from Windows Update, and restart.")
            .about([vendor_name(gpu.vendor)])
    });
    stale.chain(unregistered).collect()
}
