//! Writes random kernels whose results the language defines.
//!
//! Arithmetic is unsigned or stays in range, every variable starts with a value, indices are
//! reduced, loops count, and work-items share memory only across barriers. No expression has an
//! effect, so the order of evaluation does not matter.

use crate::text::joined;

const HELPERS: usize = 3;
const TYPES: [&str; 8] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
];

/// `BEGIN` and `SHOW` are those of `language.cl`.
const PREAMBLE: &str = "
typedef struct { uchar tag; uint words[3]; short2 pair; ulong wide; } Record;
constant uint TABLE[5] = {7, 0, 0xffffffff, 0x80000000, 12345};
uint digest(Record r) {
    return fold((uint4)(r.words[0], r.words[1], r.words[2], as_uint(r.pair))) + r.tag + fold_long(r.wide);
}";

// In these forms, `#` is an expression of type `uint`, and `$` is one that costs little.
const LEAVES: [&str; 14] = [
    "x",
    "y",
    "(uint)a",
    "(uint)b",
    "(uint)c",
    "v.y",
    "*p",
    "r.words[1]",
    "(uint)r.pair.x",
    "lane()",
    "(uint)get_group_id(0)",
    "in[5]",
    "3u",
    "0xfffffff0u",
];
const EXPRESSIONS: [&str; 32] = [
    "(# + #)",
    "(# - #)",
    "(# * #)",
    "(# ^ #)",
    "(# & #)",
    "(# | $)",
    "(~# >> $)",
    "(# << $)",
    "(uint)((int)# >> $)",
    "(# / (# | 1))",
    "(# % (# % 13 + 1))",
    "(uint)((int)# / (int)(# % 9 + 1))",
    "(uint)((short)# % ((char)# | 1))",
    "(uint)(char)#",
    "(uint)(ushort)#",
    "fold_long((ulong)(int)# * #)",
    "(uint)(# * 0x9e3779b97f4a7c15ULL >> # % 80)",
    "(uint)((int)# * -3LL < #)",
    "(uint)((int)# < (int)#)",
    "(uint)(# > # && # % 3)",
    "(uint)(!(# & 1) || (char)# > 0)",
    "(# & 4 ? # : #)",
    "as_uint((float)(# % 1024) * 0.25f + (float)(char)$)",
    "(uint)(int)((float)(short)# * 0.5f)",
    "in[# % 256]",
    "TABLE[# % 5]",
    "array[# % 4]",
    "r.words[# % 3]",
    "v[# % 4]",
    "fold(v.wzxx + #)",
    "(uint)as_uchar4(#).z",
    "digest(r)",
];
const ASSIGNMENTS: [&str; 20] = [
    "x = #;",
    "y += #;",
    "a = #;",
    "b ^= #;",
    "c = (ulong)c * 3 + #;",
    "{ uint held = x; x = y; y = held; }",
    "array[# % 4] = #;",
    "v.xz = (uint2)(#, #);",
    "v[# % 4] = #;",
    "v = v.yzwx * #;",
    "v = v > # ? v : ~v;",
    "r.words[# % 3] += #;",
    "r.pair.y = #;",
    "r.wide = r.wide << 7 ^ #;",
    "{ Record copy = r; copy.tag = #; if (# & 1) r = copy; }",
    "*p += #;",
    "p = &array[# % 4];",
    "p = # & 1 ? &y : r.words + 2;",
    "*own = *own * 5 + #;",
    "y ^= *own;",
];

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Scope {
    /// How many more statements may nest.
    depth: u32,
    /// How many helpers are declared.
    helpers: usize,
    can_break: bool,
    can_continue: bool,
    can_return: bool,
}

struct Generator {
    state: u64,
    /// Makes the names of counters and labels.
    names: usize,
}

/// The kernel `k` and its helpers, to follow the start of `language.cl`.
pub fn kernel(seed: u64) -> String {
    let mut generator = Generator {
        state: seed,
        names: 0,
    };
    let mut source = PREAMBLE.to_owned();
    for index in 0..HELPERS {
        source += &generator.helper(index);
    }
    source + &generator.entry()
}

/// Words that look random.
pub fn words(seed: u64, count: usize) -> Vec<i32> {
    let mut state = seed;
    (0..count).map(|_| split_mix(&mut state) as i32).collect()
}

fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        (split_mix(&mut self.state) % limit as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn helper(&mut self, index: usize) -> String {
        let scope = Scope {
            depth: 2,
            helpers: index,
            can_break: false,
            can_continue: false,
            can_return: true,
        };
        let (variables, body) = (self.variables(), self.block(scope, 4));
        format!(
            "\nRecord helper{index}(Record r, uint x, uint y, global const uint *in, global uint *own) {{\n\
             {variables}\n{body}\nr.wide += x ^ y ^ fold(v) ^ *p;\nreturn r;\n}}"
        )
    }

    fn entry(&mut self) -> String {
        let scope = Scope {
            depth: 3,
            helpers: HELPERS,
            can_break: false,
            can_continue: false,
            can_return: false,
        };
        let mut body = self.variables();
        for _ in 0..3 {
            let (block, turns) = (self.block(scope, 4), 1 + self.below(2));
            let exchange = self.fill(
                "shared[lane()] = #;\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                 x += shared[# % lanes()];\nbarrier(CLK_LOCAL_MEM_FENCE);",
                2,
            );
            body += &format!(
                "\n{block}\nfor (int turn = 0; turn < {turns}; turn++) {{\n{exchange}\n}}\n\
                 SHOW(x); SHOW(y); SHOW(a); SHOW(b); SHOW(fold_long(c)); SHOW(fold(v));\n\
                 SHOW(digest(r)); SHOW(fold((uint4)(array[0], array[1], array[2], array[3])));"
            );
        }
        format!(
            "\nkernel void k(global uint *out, global const uint *in) {{\n\
             local uint shared[64];\nBEGIN;\nglobal uint *own = next + ROOM - 1;\n\
             Record r = {{x, {{y, 1}}, (short2)(2, x), y}};\n{body}\n}}\n"
        )
    }

    fn variables(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.pick(&TYPES));
        format!(
            "{a} a = x; {b} b = 9; {c} c = y;\n\
             uint array[4] = {{x, 1}}, *p = array; uint4 v = (uint4)(y, 2, x, 4);"
        )
    }

    fn block(&mut self, scope: Scope, most: usize) -> String {
        let count = 1 + self.below(most);
        joined((0..count).map(|_| self.statement(scope)), "\n")
    }

    fn statement(&mut self, scope: Scope) -> String {
        if scope.depth > 0 && self.below(3) > 0 {
            let depth = scope.depth - 1;
            return self.compound(Scope { depth, ..scope });
        }
        let form = match self.below(12) {
            0 if scope.can_break => "if (# % 3 == 0) break;".to_owned(),
            1 if scope.can_continue => "if (# & 2) continue;".to_owned(),
            2 if scope.can_return => "if (# % 5 == 0) return r;".to_owned(),
            3 if scope.helpers > 0 => {
                format!("r = helper{}(r, $, $, in, own);", self.below(scope.helpers))
            }
            _ => self.pick(&ASSIGNMENTS).to_owned(),
        };
        self.fill(&form, 2)
    }

    fn compound(&mut self, scope: Scope) -> String {
        self.names += 1;
        let name = format!("n{}", self.names);
        let in_switch = Scope {
            can_break: true,
            ..scope
        };
        let in_loop = Scope {
            can_continue: true,
            ..in_switch
        };
        // `@` is a block.
        let (form, inner) = match self.below(8) {
            0 => ("if (# & 1) {\n@\n}", scope),
            1 => ("if (# > #) {\n@\n} else {\n@\n}", scope),
            2 => ("if (# & 8) goto NAME;\n{\n@\n}\nNAME:;", scope),
            3 => (
                "if (# & 1) goto NAME;\nif (# & 2) {\n@\nNAME:;\n@\n}",
                scope,
            ),
            4 => (
                "switch (# % 5) {\ncase 0:;\n@\ncase 3:;\n@\nbreak;\ndefault:;\n@\ncase 1:;\n}",
                in_switch,
            ),
            5 => (
                "for (uint NAME = 0; NAME < # % 4; NAME++) {\n@\ny += NAME;\n}",
                in_loop,
            ),
            6 => ("{ uint NAME = # % 4; while (NAME--) {\n@\n} }", in_loop),
            _ => (
                "{ uint NAME = 0; do {\n@\n} while (++NAME < 3 && # & 1); }",
                in_loop,
            ),
        };
        let mut text = String::new();
        for character in self.fill(&form.replace("NAME", &name), 1).chars() {
            match character {
                '@' => text += &self.block(inner, 3),
                other => text.push(other),
            }
        }
        text
    }

    /// Puts expressions of this depth into a form.
    fn fill(&mut self, form: &str, depth: u32) -> String {
        let mut text = String::new();
        for character in form.chars() {
            match character {
                '#' if depth > 0 && self.below(4) > 0 => {
                    let inner = self.pick(&EXPRESSIONS);
                    text += &self.fill(inner, depth - 1);
                }
                '#' | '$' => text += self.pick(&LEAVES),
                other => text.push(other),
            }
        }
        text
    }
}
