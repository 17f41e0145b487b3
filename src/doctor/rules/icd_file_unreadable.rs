//! Finds the vendors folder, `.icd` files and driver libraries that the user cannot read.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-file-unreadable",
        summary: "A driver's file cannot be read.",
        details: "Loaders skip in silence a vendors folder, an .icd file or a library that the \
            user may not read, and an .icd file that is a dangling link. The usual sign is that \
            OpenCL works for root only.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::Many(check),
};

const FILE_MODE: &str = "644";
const FOLDER_OR_LIBRARY_MODE: &str = "755";

fn check(case: &Case) -> Vec<Finding> {
    let Some(host) = case.linux() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if let Some(folder) = &host.vendors_folder
        && folder.access == Access::Denied
    {
        findings.extend(judge(&folder.path, &folder.access, FOLDER_OR_LIBRARY_MODE));
    }
    for registration in host.active() {
        findings.extend(judge(&registration.source, &registration.access, FILE_MODE));
    }
    for driver in case.drivers() {
        if let Some(library) = driver.library()
            && library.access == Access::Denied
        {
            let path = library.path.as_ref().unwrap_or(&library.name);
            let finding = judge(path, &library.access, FOLDER_OR_LIBRARY_MODE);
            // What cannot be read may be any vendor's driver.
            let subject = Subject::Registration(driver.identity());
            findings.extend(finding.map(|finding| finding.concerning(subject)));
        }
    }
    findings
}

fn judge(path: &str, access: &Access, proper_mode: &str) -> Option<Finding> {
    let quoted_path = shell(path);
    let (why, command) = match access {
        Access::Denied => (
            "permission denied",
            format!("sudo chmod {proper_mode} -- {quoted_path}"),
        ),
        Access::DanglingLink => (
            "it is a link to nothing",
            format!("sudo rm -- {quoted_path}"),
        ),
        Access::Failed(error) => (error.as_str(), format!("ls -ld -- {quoted_path}")),
        Access::Granted | Access::Missing => return None,
    };
    let finding = Finding::new(Warning, format!("{path} cannot be read"))
        .saw(format!("{path}: {why}"))
        .means("The loader skips it in silence, and what it holds was not checked.")
        .command(command);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn locked_file() -> Scene {
        Scene::linux()
            .registration("libacme.so")
            .with_registration(|registration| {
                registration.access = Access::Denied;
                registration.content = None;
                registration.library = None;
            })
    }

    #[test]
    fn a_file_that_only_root_may_read() {
        let scene = locked_file();
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-file-unreadable]: /etc/OpenCL/vendors/acme.icd cannot be read
          seen    /etc/OpenCL/vendors/acme.icd: permission denied
          means   The loader skips it in silence, and what it holds was not checked.
          fix       $ sudo chmod 644 -- /etc/OpenCL/vendors/acme.icd
        ");
    }

    #[test]
    fn a_file_in_a_folder_that_the_loader_does_not_read() {
        let scene = locked_file()
            .with_registration(|registration| registration.ignored = Some(Ignored::OtherFolder));
        scene.assert_silent(&RULE);
    }
}
