//! Users and groups, from `/etc/passwd` and `/etc/group`.
//!
//! The files are read directly, since the C library would answer for this machine and not for an
//! image. Accounts that only a directory service knows are therefore not found.

use super::root::Root;

// The fields of a line, which colons separate.
const NAME: usize = 0;
const ID: usize = 2;
const GROUP_MEMBERS: usize = 3;
const USER_HOME: usize = 5;

/// A line of `/etc/passwd`.
pub struct User {
    pub name: String,
    pub home: String,
}

/// A line of `/etc/group`.
pub struct Group {
    pub name: String,
    /// The names of the users who get the group when they log in.
    pub members: Vec<String>,
}

/// Every group of a machine, read once for many look-ups.
pub struct Groups {
    text: String,
}

pub fn user(root: Root, id: u32) -> Option<User> {
    let text = root.text("/etc/passwd").ok()?;
    let fields = line_with_id(&text, id)?;
    Some(User {
        name: fields[NAME].to_owned(),
        home: fields.get(USER_HOME)?.to_string(),
    })
}

impl Groups {
    /// A machine whose file cannot be read has none.
    pub fn read(root: Root) -> Groups {
        let text = root.text("/etc/group").unwrap_or_default();
        Groups { text }
    }

    /// Each look-up searches this many bytes.
    pub fn file_size(&self) -> usize {
        self.text.len()
    }

    pub fn get(&self, id: u32) -> Option<Group> {
        let fields = line_with_id(&self.text, id)?;
        let members = match fields.get(GROUP_MEMBERS) {
            Some(names) => names.split(',').map(String::from).collect(),
            None => Vec::new(),
        };
        Some(Group {
            name: fields[NAME].to_owned(),
            members,
        })
    }
}

/// The fields of the first line with this id.
fn line_with_id(text: &str, id: u32) -> Option<Vec<&str>> {
    let id = id.to_string();
    let has_id = |line: &&str| line.split(':').nth(ID) == Some(&id);
    let fields = text.lines().find(has_id)?.split(':');
    Some(fields.take(USER_HOME + 1).collect())
}

#[cfg(test)]
mod tests {
    use super::super::testing::Image;
    use super::*;

    #[test]
    fn accounts_are_found_by_their_own_id() {
        let image = Image::new()
            .file(
                "/etc/passwd",
                "lee:x:7:44::/home/lee:/bin/sh\nkim:x:44:7::/srv/kim:/bin/sh\n",
            )
            .file("/etc/group", "broken\nvideo:x:44:lee,kim\n");
        let kim = user(image.root(), 44).unwrap();
        assert_eq!([kim.name, kim.home], ["kim", "/srv/kim"]);

        let groups = Groups::read(image.root());
        assert_eq!(groups.get(44).unwrap().members, ["lee", "kim"]);
        assert!(groups.get(4).is_none());
    }
}
