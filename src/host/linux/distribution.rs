//! Which distribution and release a machine runs, by its `os-release` file.

use super::root::Root;

/// The ids of systems whose `/usr` is an image.
const IMMUTABLE_IDS: [&str; 5] = ["steamos", "chimeraos", "ubuntu-core", "endless", "vanilla"];
/// Systems that OSTree deploys, such as Silverblue, have their distribution's id and this file.
const OSTREE_MARK: &str = "/run/ostree-booted";

/// The text of `os-release`. It is empty where there is none.
pub struct OsRelease(String);

impl OsRelease {
    pub fn read(root: Root) -> OsRelease {
        let text = root
            .text("/etc/os-release")
            .or_else(|_| root.text("/usr/lib/os-release"));
        OsRelease(text.unwrap_or_default())
    }

    /// The distribution's id, then the ids of those that it is like.
    pub fn ids(&self) -> Vec<String> {
        let lists = ["ID", "ID_LIKE"].map(|name| self.field(name).unwrap_or_default());
        let ids = lists.into_iter().flat_map(str::split_whitespace);
        ids.map(String::from).collect()
    }

    pub fn version(&self) -> Option<String> {
        self.field("VERSION_ID").map(String::from)
    }

    /// A derived distribution has its base's packages, so the base's code name comes first.
    pub fn codename(&self) -> Option<String> {
        ["UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME"]
            .into_iter()
            .find_map(|name| self.field(name))
            .map(String::from)
    }

    pub fn is_immutable(&self, root: Root) -> bool {
        self.field("ID")
            .is_some_and(|id| IMMUTABLE_IDS.contains(&id))
            || self.field("OSTREE_VERSION").is_some()
            || root.exists(OSTREE_MARK)
    }

    /// Without its quotes. An empty value counts as none.
    fn field(&self, name: &str) -> Option<&str> {
        let mut assignments = self.0.lines().filter_map(|line| line.split_once('='));
        let (_, value) = assignments.find(|(key, _)| *key == name)?;
        let unquoted = value.trim().trim_matches(['"', '\'']);
        (!unquoted.is_empty()).then_some(unquoted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derived_distribution_has_the_code_name_of_its_base() {
        let text = "VERSION_ID=\"22.1\"\r\nID=linuxmint\nID_LIKE='ubuntu debian'\n\
            VERSION_CODENAME=xia\nUBUNTU_CODENAME=noble\n";
        let os_release = OsRelease(text.into());
        assert_eq!(os_release.ids(), ["linuxmint", "ubuntu", "debian"]);
        assert_eq!(os_release.version().unwrap(), "22.1");
        assert_eq!(os_release.codename().unwrap(), "noble");
    }

    #[test]
    fn an_empty_field_is_none() {
        assert_eq!(OsRelease("VERSION_CODENAME=\"\"\n".into()).codename(), None);
    }
}
