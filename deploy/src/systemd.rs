//! Units for permanent members.

use std::net::IpAddr;
use std::path::Path;

use crate::plan::{Name, Plan};
use crate::tool::this_host;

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

/// Machines that share a home folder share its units too. A machine's own name may be with or without its domain.
fn conditions(hosts: &[Name]) -> String {
    let own_name = |name: &Name| if name.host() == "localhost" { this_host() } else { name.host().to_owned() };
    let names = Vec::from_iter(hosts.iter().map(own_name));
    if names.iter().any(|name| name.parse::<IpAddr>().is_ok()) {
        let script = r#"for host; do case " $(hostname -s) $(hostname -f) $(hostname -I) " in *" $host "*) exit; esac; done; exit 1"#;
        let words = ["/bin/sh", "-c", script, "sh"].into_iter().chain(names.iter().map(String::as_str));
        return format!("\n[Service]\nExecCondition={}\n", Vec::from_iter(words.map(quote)).join(" "));
    }
    let short = names.iter().filter_map(|name| name.split('.').next());
    short.map(|name| format!("ConditionHost=|{name}\nConditionHost=|{name}.*\n")).collect::<String>() + "\n[Service]\n"
}

/// A file name and a unit for each group of workers or table servers. The paths are those on the machines that run them.
pub fn units(plan: &Plan, binary: &Path, credentials: &Path) -> Vec<(String, String)> {
    let each = plan.member_services().map(|(group, service)| {
        let paths = [binary.display().to_string(), format!("--credentials={}", credentials.display())];
        let words: Vec<_> =
            paths[..1].iter().chain(&service.arguments).chain(&paths[1..]).map(|word| quote(word)).collect();
        let unit = format!(
            "[Unit]\nDescription=Plywood {} of {}\nStartLimitIntervalSec=0\n{}\
             ExecStart={}\nRestart=on-failure\nRestartSec=10\nRestartPreventExitStatus=2\nNoNewPrivileges=yes\n\n\
             [Install]\nWantedBy=default.target\n",
            service.name,
            plan.name.0,
            conditions(&group.hosts),
            words.join(" ")
        );
        (format!("plywood-{}.service", service.name), unit)
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_starts_only_on_its_own_hosts() {
        let unit = |hosts| {
            let text = Plan::template(7).replace("[\"localhost\"]", hosts).replace("\"localhost\"", "\"lab1\"");
            units(&Plan::parse(&text, Path::new("cluster.toml")).unwrap(), Path::new("/p"), Path::new("/c")).remove(0).1
        };
        let named = unit(r#"["me@lab2", "lab3.example.org"]"#);
        assert!(named.contains("ConditionHost=|lab2\nConditionHost=|lab2.*\nConditionHost=|lab3\n"), "{named}");
        let numbered = unit(r#"["10.0.0.2"]"#);
        assert!(
            numbered.contains("[Service]\nExecCondition=") && numbered.contains("\"10.0.0.2\"\nExecStart="),
            "{numbered}"
        );
    }

    #[test]
    fn a_path_stays_one_word() {
        assert_eq!(quote("a b\"%h$X\nExecStop=y"), r#""a b\"%%h$$X\x0aExecStop=y""#);
    }
}
