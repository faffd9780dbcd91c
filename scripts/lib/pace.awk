# Thins the lines of `mobmind-client watch` to two of each kind a second, and counts them all.
# The variable `kinds` lists the event names, with commas.

BEGIN {
  count = split(kinds, names, ",")
  for (i = 1; i <= count; i++) total[names[i]] = 0
}

{
  for (i = 2; i < NF && !($i in total); i++) continue
  kind = $i
  second = int($1)
  if (second != last[kind]) in_second[kind] = 0
  last[kind] = second
  total[kind]++
  if (++in_second[kind] <= 2) {
    shown++
    sub(/ points=.*/, "") # The rest of a move target would wrap.
    print
    fflush()
  }
}

END {
  if (NR == 0) exit
  summary = "Showed " shown " of " NR " events:"
  for (i = 1; i <= count; i++) summary = summary (i > 1 ? ", " : " ") total[names[i]] " " names[i]
  print summary | "cat >&2"
}
