//! Guesses what an unknown name was meant to be.

/// Names from Unreal, serde and common sense: the name in [`plain`] form, the option that it stands
/// for, and the advice if that is not simply to write the option.
const SYNONYMS: &[(&str, &str, Option<&str>)] = &[
    ("replicated", "cond", Some("remove it: `#[replicated]` alone replicates the field")),
    ("replicatedusing", "notify", None),
    ("repnotify", "notify", None),
    ("onrep", "notify", None),
    ("repnotifyalways", "notify_always", None),
    ("repnotifyonchanged", "notify", Some("remove it: a notify runs on changes by default")),
    ("condition", "cond", None),
    ("replicationcondition", "cond", None),
    ("notreplicated", "skip", None),
    ("skip", "cond", Some("remove `#[replicated]`: a field without it stays on its own machine")),
    ("rename", "name", None),
    ("from", "via", None),
    ("into", "via", None),
    ("with", "via", None),
    ("as", "via", None),
    ("min", "range", None),
    ("max", "range", None),
    ("clampmin", "range", None),
    ("clampmax", "range", None),
    ("netmulticast", "multicast", None),
    ("withvalidation", "validate", None),
    ("unreliable", "reliable", Some("remove it: an RPC is unreliable unless it says `reliable`")),
];

/// Lower case, without underscores.
fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// The one of `names` that `written` is a slip or another spelling of.
pub(crate) fn nearest<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    let written = plain(written);
    let distances =
        names.iter().map(|&name| (strsim::damerau_levenshtein(&written, &plain(name)), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= written.len().div_ceil(3)).then_some(name)
}

/// The one of `options` that `written` is another word for, and perhaps special advice.
pub(crate) fn synonym(
    written: &str,
    options: &[&str],
) -> Option<(&'static str, Option<&'static str>)> {
    let written = plain(written);
    let mut synonyms = SYNONYMS.iter().filter(|(_, option, _)| options.contains(option));
    synonyms.find(|(name, ..)| *name == written).map(|&(_, option, advice)| (option, advice))
}

/// `a`, `b` or `c`.
pub(crate) fn one_of(names: &[&str]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("`{}` or `{last}`", rest.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}
