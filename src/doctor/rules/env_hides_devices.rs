use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "env-hides-devices",
        summary: "A variable hides devices or drivers.",
        details: "CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, GPU_DEVICE_ORDINAL, ZE_AFFINITY_MASK and POCL_DEVICES \
            choose devices, and OCL_ICD_VENDORS chooses drivers. Schedulers set them on purpose, so this is a \
            note unless nothing is left.",
    },
    explains: ABSENCE,
    check: Check::Each(check),
};

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.host() else {
        return Vec::new();
    };
    let by_device = |(name, family): (&str, Family)| {
        let value = host.variable(name)?;
        let cure = Setting::default().unset(name);
        let helps = case.helps(&cure);
        if helps == Some(false) || (helps.is_none() && !case.is_registered(family)) {
            return None;
        }
        let finding = Finding::new(
            if case.has_no_device() { Warning } else { Note },
            format!(
                "{name} {} devices",
                if helps.is_some() { "hides" } else { "may hide" }
            ),
        );
        Some(
            finding
                .saw(format!("{name}={value}"))
                .advise("If that is not meant:")
                .fix_all(apply(case, &cure)),
        )
    };
    let by_folder = || {
        let value = host.variable(VENDORS_VARIABLE).filter(|_| {
            host.vendors_folder
                .as_ref()
                .is_some_and(|folder| folder.access == Access::Granted)
        })?;
        let hidden: Vec<_> = any(case.unread_registrations(Ignored::OtherFolder))?
            .iter()
            .map(|(registration, _)| file_name(&registration.source))
            .collect();
        Some(
            Finding::new(
                Note,
                format!(
                    "{VENDORS_VARIABLE} leaves out the system's {}",
                    hidden.join(", ")
                ),
            )
            .saw(format!("{VENDORS_VARIABLE}={value}")),
        )
    };
    DEVICE_FILTERS
        .into_iter()
        .filter_map(by_device)
        .chain(by_folder())
        .collect()
}
