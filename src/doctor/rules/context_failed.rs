//! Reports devices that gave no context or queue, or that call themselves unavailable.

use super::prelude::*;

pub const RULE: Rule = Rule {
    about: About {
        id: "context-failed",
        summary: "A device is listed and cannot be opened.",
        details: "clCreateContext or the creation of a queue fails. On NVIDIA, -33 or -2 \
            suggests exclusive compute mode with another process on the GPU. On AMD, -6 for a \
            queue suggests a hardened service.",
    },
    explains: &[],
    check: Check::One(check),
};

const OUT_OF_HOST_MEMORY: i32 = -6;
const INVALID_DEVICE: i32 = -33;

fn check(case: &Case) -> Option<Finding> {
    let failures = case.failures_in(&[TestPhase::Open]);
    let mut evidence: Vec<String> = failures.iter().map(Failure::describe).collect();
    evidence.extend(quoted(&case.logged(Symptom::ContextOrQueueFailed)));
    for device in case.report.devices() {
        if device.answers.flag(CL_DEVICE_AVAILABLE) == Some(false) {
            evidence.push(format!("{} says that it is not available", device.label()));
        }
    }
    if evidence.is_empty() {
        return None;
    }
    let devices = match &failures[..] {
        [] => "a device".to_owned(),
        [only] => only.device.label(),
        [first, others @ ..] => format!("{} and {} more", first.device.label(), others.len()),
    };
    let finding = Finding::new(Error, format!("{devices} cannot be opened"))
        .concerning_all(failures.iter().map(Failure::subject))
        .saw_all(first_few(evidence));
    let first_error = failures
        .first()
        .map(|failure| (failure.family(), failure.code));
    Some(match first_error {
        Some((Family::Nvidia, INVALID_DEVICE | errors::DEVICE_NOT_AVAILABLE)) => finding
            .means("The GPU may be in exclusive mode, with another process on it.")
            .advise("Close that process, or allow sharing:")
            .command("sudo nvidia-smi -c 0"),
        Some((Family::Amd, OUT_OF_HOST_MEMORY)) => finding
            .means("A hardened service gets this from AMD's driver.")
            .advise("Relax ProtectSystem and PrivateDevices in the unit, or restart the machine."),
        _ => finding.advise("Restart the machine. If it stays, reinstall the driver."),
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::doctor::testing::*;

    #[test]
    fn two_nvidia_gpus_in_exclusive_mode() {
        let busy = gpu().failing_at(Step::CreateContext, -33);
        let scene = Scene::paste().platform(CUDA, [busy.clone(), busy]);
        assert_snapshot!(scene.findings_of(&RULE), @r"
        error[context-failed]: 0:0 Card and 1 more cannot be opened
          seen    0:0 Card: clCreateContext returned CL_INVALID_DEVICE (-33)
                  0:1 Card: clCreateContext returned CL_INVALID_DEVICE (-33)
          means   The GPU may be in exclusive mode, with another process on it.
          fix     Close that process, or allow sharing:
                    $ sudo nvidia-smi -c 0
        ");
    }

    #[test]
    fn a_failed_build_had_its_context() {
        let scene = Scene::paste().platform(CUDA, [gpu().failing_to_build("")]);
        scene.assert_silent(&RULE);
    }
}
