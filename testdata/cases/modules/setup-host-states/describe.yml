- name: Show other processors and firmware
  shell: |
    set -e
    for n in $(seq {{ item.listed }}); do
      printf 'processor: %s\nphysical id: 0\nsiblings: {{ item.siblings }}\ncore id: %s\ncpu cores: {{ item.cores }}\n\n' $n $n
    done >/srv/cpuinfo
    mount --bind /srv/cpuinfo /proc/cpuinfo
    mount -t tmpfs none /sys/devices/virtual
    mkdir -p /sys/devices/virtual/dmi/id; cd /sys/devices/virtual/dmi/id
    echo {{ item.bios }} >bios_vendor; echo {{ item.vendor }} >sys_vendor; echo RHV >product_family
- setup: {gather_subset: "!all,virtual"}
  register: virtual
- command: umount /sys/devices/virtual
- setup: {gather_subset: "!all,hardware", filter: "processor_[ctv]*"}
  register: hardware
- command: umount /proc/cpuinfo
- debug:
    msg: "{{ [hardware.ansible_facts, virtual.ansible_facts.ansible_virtualization_tech_guest | sort] }}"
