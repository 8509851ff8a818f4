#!/usr/bin/env bash
# What only an ordinary user meets: a closed folder, a limit on threads, and a file that is another's.
source "$(dirname "$0")/common.sh"

need_programs setpriv prlimit
((EUID == 0)) || skip "only root can act as another user"
user=(setpriv --reuid 54321 --regid 54321 --groups 54322)
"${user[@]}" true 2>/dev/null || skip "there is no other user to act as"
chmod 777 .
cp "$bin/topo" "$root/share/examples/node.xml" .

mkdir -p hosts/a-closed logs/a-closed
for i in {10..99}; do cp node.xml "hosts/n$i.xml"; done
cp "$root/share/examples/job.log" logs
chmod -R a+rX .
exits 0 "${user[@]}" prlimit --nproc=1 ./topo diff hosts
holds out '90 hosts compared'

chmod 0 {hosts,logs}/a-closed
goes_on() {
  exits 2 "${user[@]}" ./topo "$1" "$2"
  cat out err >both
  holds both "$2/a-closed: cannot read: Permission denied" "$3"
}
goes_on diff hosts '90 hosts compared'
goes_on check hosts '90 hosts checked'
goes_on validate hosts hosts/n99.xml
goes_on log logs gpu004

# The first group is one of the user's, and the second is not.
for group in 54322 54323; do
  install -m 666 -g $group /dev/null kept.xml
  "${user[@]}" ./topo dump node.xml -o kept.xml
  cmp node.xml kept.xml
  [[ $(stat -c '%g %a' kept.xml) == "$group 666" ]]
done
