use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "no-icd-installed",
        summary: "No OpenCL driver is registered.",
        details: "The loader, the headers and clinfo are not drivers. Each GPU vendor's OpenCL comes in a package \
            apart from its graphics driver, and registers itself with a file in /etc/OpenCL/vendors.",
    },
    explains: ABSENCE,
    check: Check::One(check),
};

fn check(case: &Case) -> Option<Finding> {
    let host = case.host().filter(|host| {
        host.system != System::MacOs
            && host.active().next().is_none()
            && case.report.platforms.is_empty()
    })?;
    let evidence = match &host.vendors_folder {
        Some(Folder {
            access: Access::Granted,
            path,
        }) => format!("{path} holds no .icd file"),
        Some(Folder {
            access: Access::Missing,
            path,
        }) => format!("{path} does not exist"),
        Some(_) => return None,
        None => "the registry names no OpenCL driver".into(),
    };
    let finding = Finding::new(Error, "no OpenCL driver is installed").saw(evidence);
    let is_redirected = host.variable(VENDORS_VARIABLE).is_some()
        && !case.unread_registrations(Ignored::OtherFolder).is_empty();
    let finding = match is_redirected {
        true => Finding {
            message: format!(
                "no OpenCL driver is installed in the folder that {VENDORS_VARIABLE} names"
            ),
            ..finding
        }
        .advise(format!("Use the drivers in {SYSTEM_VENDORS}:"))
        .fix_all(apply(case, &Setting::default().unset(VENDORS_VARIABLE))),
        false => finding,
    };
    Some(finding.fix_all(install_suitable_driver(case)))
}
