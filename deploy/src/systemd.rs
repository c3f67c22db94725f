//! Units for permanent members.

use std::path::Path;

use crate::plan::Plan;

/// One word of a command line, with nothing in it that systemd would expand.
fn quote(word: &str) -> String {
    let each = word.chars().map(|symbol| match symbol {
        '%' | '$' => format!("{symbol}{symbol}"),
        '"' | '\\' => format!("\\{symbol}"),
        _ if symbol.is_ascii_control() => format!("\\x{:02x}", symbol as u8),
        _ => symbol.to_string(),
    });
    format!("\"{}\"", each.collect::<String>())
}

/// A file name and a unit for each group of workers or table servers. The paths are those on the machines that run them.
pub fn units(plan: &Plan, binary: &Path, credentials: &Path) -> Vec<(String, String)> {
    let each = plan.member_services().map(|(_, service)| {
        let paths = [binary.display().to_string(), format!("--credentials={}", credentials.display())];
        let words: Vec<_> = paths[..1].iter().chain(&service.arguments).chain(&paths[1..]).map(|word| quote(word)).collect();
        let unit = format!(
            "[Unit]\nDescription=Plywood {} of {}\n\n\
             [Service]\nExecStart={}\nRestart=on-failure\nRestartSec=10\nRestartPreventExitStatus=2\nNoNewPrivileges=yes\n\n\
             [Install]\nWantedBy=default.target\n",
            service.name,
            plan.name.0,
            words.join(" ")
        );
        (format!("plywood-{}.service", service.name), unit)
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_one_word() {
        assert_eq!(super::quote("a b\"%h$X\nExecStop=y"), r#""a b\"%%h$$X\x0aExecStop=y""#);
    }
}
