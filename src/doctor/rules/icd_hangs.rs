//! Reports the calls for which a worker's time ran out.

use super::prelude::*;
use crate::doctor::faults::{self, FaultKind};

pub const RULE: Rule = Rule {
    about: About {
        id: "icd-hangs",
        summary: "A driver does not return from a call.",
        details: "Programs freeze without output. Known causes are an .icd file that names a \
            loader or is empty, and a wedged GPU, which only a restart cures. Some drivers take \
            seconds to start, so raise --timeout before blaming one.",
    },
    explains: &[A_MISSING_DEVICE],
    check: Check::ManyWithTrials(check),
};

fn check(case: &Case, trials: &mut Trials) -> Vec<Finding> {
    let restart = "If it worked earlier today, the GPU may be wedged: restart the machine.";
    let findings = faults::findings(case, trials, FaultKind::Hang);
    findings
        .into_iter()
        .map(|finding| finding.advise(restart))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    fn ending(ending: Ending) -> Scene {
        Scene::linux()
            .driver("libacme.so", DriverOutcome::Faulted)
            .fault_while_loading(ending)
    }

    #[test]
    fn a_driver_hangs_while_it_loads() {
        let scene = ending(Ending::Hung(30.0));
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[icd-hangs]: the driver libacme.so hangs in dlopen, while loading
          seen    driver libacme.so (/etc/OpenCL/vendors/acme.icd) hung for 30 s in dlopen, while loading
          means   Every OpenCL program loads every driver, so this takes the other platforms with it.
          fix     Update or reinstall that driver.
                  For one run, without root:
                    $ clscope run -- PROGRAM
                  For good:
                    $ sudo mv -- /etc/OpenCL/vendors/acme.icd /etc/OpenCL/vendors/acme.icd.disabled
                  If it worked earlier today, the GPU may be wedged: restart the machine.
        ");
    }

    #[test]
    fn a_driver_that_exits_does_not_hang() {
        let scene = ending(Ending::Exited(1));
        scene.assert_silent(&RULE);
    }
}
