const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/// As C's `%.Ng`, for values from 1 to 1024.
fn significant(value: f64, digits: usize) -> String {
    let decimals = digits.saturating_sub((value as u64).to_string().len());
    let text = format!("{value:.decimals$}");
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}

fn scaled(mut value: f64, is_large: impl Fn(f64) -> bool) -> (f64, &'static str) {
    let mut unit = 0;
    while is_large(value) && unit + 1 < UNITS.len() {
        (value, unit) = (value / 1024.0, unit + 1);
    }
    (value, UNITS[unit])
}

/// `21.5 GiB`
pub fn bytes(count: u64) -> String {
    let (value, unit) = scaled(count as f64, |value| value >= 1024.0);
    format!("{} {unit}", significant(value, 3))
}

/// clinfo's ` (21.54GiB)`, which is empty up to 1024 bytes.
pub fn clinfo_suffix(count: f64) -> String {
    let (value, unit) = scaled(count, |value| value > 1024.0);
    if count > 1024.0 {
        format!(" ({}{unit})", significant(value, 4))
    } else {
        String::new()
    }
}

/// `1 device`, `2 devices`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `0-3, 16, 18` for rising numbers.
pub fn ranges(numbers: impl IntoIterator<Item = usize>, separator: &str) -> String {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let range = |run: &[usize]| {
        if let [first, .., last] = run {
            format!("{first}-{last}")
        } else {
            run[0].to_string()
        }
    };
    numbers
        .chunk_by(|a, b| a + 1 == *b)
        .map(range)
        .collect::<Vec<_>>()
        .join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clinfo_divides_only_above_1024() {
        let suffixes = [1024.0, 1048576.0, 23126052864.0, 32764.0].map(clinfo_suffix);
        assert_eq!(suffixes, ["", " (1024KiB)", " (21.54GiB)", " (32KiB)"]);
        assert_eq!(
            [1000, 1048576, 150109880320].map(bytes),
            ["1000 bytes", "1 MiB", "140 GiB"]
        );
    }
}
