//! Tells the lines that stand in or around a listing and are no part of it.

use crate::text::pattern;

/// Whether the line begins with a shell's prompt.
pub fn is_prompt(line: &str) -> bool {
    let prompt = pattern!(
        r"(?x)^\s*
        (?:\([\w.-]+\)\ ?)?                         # (venv)
        (?: [\[┌─(]*[\w.-]+[@㉿][\w.-]+[:\s)\]]     # user@host:
          | [$\#%❯➜](?:\ |$)                        # a bare sign
          | PS\ [A-Z]: | [A-Z]:\\                   # Windows
          | ~[\w/.-]*\ ?[$\#]                       # ~/folder $
          | [\w.-]+[$\#]\x20                        # host$
        )"
    );
    prompt.is_match(line)
}

/// Whether the line is a prompt, a driver's message or somebody's words.
pub fn is_foreign(line: &str) -> bool {
    (is_prompt(line) || is_message_or_prose(line)) && !is_wordy_value(line)
}

fn is_message_or_prose(line: &str) -> bool {
    let signs = pattern!(
        r"(?x)
        ^\s*(?:
            \[[a-z_\ ]+\] | \[\s*[0-9]+\.[0-9]+\] | \[[A-Z]+\]   # a log's tag or time
          | [=*-]{3} | --\ ?$                                    # a rule, or a mail's signature
          | (?:[A-Za-z][\w./+-]*\ ){0,3}[A-Za-z][\w./+-]*        # program[pid]: message
            (?:\[[0-9]+\])?:\ [a-zA-Z/']
        )
        # Words of trouble and of courtesy.
        | (?i:\b(?:warning|failed|fatal|cannot|unable|denied|abort
                  |thanks?|regards|cheers|hello|please|help|ideas?)\b)
        # The small words of English sentences.
        | (?:^|\ )(?:[Tt]he|[Tt]his|that|is|was|are|of|I|[Mm]y|[Aa]ny|to|it|you|but|not
                    |for\ [a-z]+|[Ww]hat|[Ww]hy|[Hh]ow|[Hh]ere)\b[\ ',?]
        | [?!]\s*$"
    );
    signs.is_match(line)
}

/// Some values read like a message or like prose: drivers' long version strings, and the names of
/// queue capabilities, such as "out of order" and "copy buffer to image".
fn is_wordy_value(line: &str) -> bool {
    let parts = pattern!(concat!(
        "HSTR:|commit #|Branch:|version: OpenCL",
        "|of order|out of$|(?:buffer|image) to|to (?:image|buffer)"
    ));
    parts.is_match(line)
}
