// The labels file. files/labels.py and naming/given.py read it.

const AT_RISK = /^'*([=+\-@\t\r]|(?!(0|[1-9]\d{0,8})$)((?=.*\d)[\d.,:/%e()$ -]+|true|false)$)/i;
const NAME_BITS = 16; // as in stamps.py

function csvCell(text) {
  const inert = AT_RISK.test(text) ? `'${text}` : text;
  return /[",;\s]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** `titleOf` gives the cluster-N that stands in the row of a glyph without a name. */
function labelsCsv(result, { name, origin, mark, cluster }, titleOf) {
  const hex = (number, digits) => number.toString(16).padStart(digits, "0");
  const rows = Array.from(result.key, (key, item) => {
    const isSet = item >= result.shownCount;
    const standIn = result.files[result.standIn[item]];
    const file = isSet
      ? `* ${result.weight[item]} more${standIn ? ` like ${standIn}` : ""}`
      : result.files[item];
    const label = name[item] ?? (cluster[item] < 0 ? "" : titleOf(cluster[item]));
    const source =
      MARK_WORDS[mark[item]] || ["", `suggested: ${label}`, "label", "cluster", "glyph"][origin[item]];
    const check = isSet ? `s${hex(key, 12)}` : `g${hex(Math.floor(key / 2 ** NAME_BITS), 8)}`;
    return `${[file, label, source].map(csvCell).join(",")},${check}\r\n`;
  });
  return `\ufeffFilename,Cluster,Source,Check\r\n${rows.join("")}`;
}
