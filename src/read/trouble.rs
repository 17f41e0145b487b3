//! The lines in and around a paste that report trouble, kept for `doctor`.

use super::scan::flatten;
use crate::text::pattern;
use crate::text::prefix;

const MAX_LINES: usize = 40;
const MAX_LINE_BYTES: usize = 240;

pub fn lines(text: &str) -> Vec<String> {
    let mark = pattern!(
        r"(?x)[a-zA-Z0-9_./+-]+:\ (?:cannot\ open\ shared\ object|undefined\ symbol|version\ .[A-Z_0-9.]+.\ not\ found|wrong\ ELF\ class)
        |(?:Unable\ to\ open|Cannot\ access|[Ff]ailed\ to\ open)\ /dev/
        |CommandLine\ Error|LLVM\ ERROR|Abort\ was\ called|Segmentation\ fault|Aborted\ \(core|Caught\ SIGSEGV
        |WARNING:\ Small\ BAR|Incompatible\ kernel\ and\ userspace|Driver/library\ version\ mismatch|NVRM:\ API\ mismatch
        |PCI\ rejects\ atomics|GPU\ HANG|DRM\ version\ is|Could\ not\ create\ top
        |(?:fatal\ )?error:\ (?:cannot\ open\ file|unknown\ target\ CPU|.clc/clc\.h)|Cannot\ select:|Assertion\ .[^\n]{1,200}\ failed|Final\ linking\ of\ kernel|possibly\ a\ multiple\ platform
        |your\ OpenCL\ library\ only\ supports|kernel\ self-test\ failed|Kernel\ \S+\ build\ failed
        |cl[A-Z][A-Za-z]+\(\):\ CL_[A-Z_]+|OpenCL\ CL_[A-Z_]+\ (?:\(-[0-9]+\)\ )?error|Running\ as\ a\ daemon"
    );
    let mut lines: Vec<String> = Vec::new();
    let mut done = 0;
    for found in mark.find_iter(text) {
        let line = prefix(&text[found.start()..], MAX_LINE_BYTES)
            .split('\n')
            .next()
            .unwrap_or_default();
        if found.start() >= done && !lines.contains(&flatten(line)) {
            lines.push(flatten(line));
            done = found.start() + line.len();
        }
        if lines.len() == MAX_LINES {
            break;
        }
    }
    lines
}
