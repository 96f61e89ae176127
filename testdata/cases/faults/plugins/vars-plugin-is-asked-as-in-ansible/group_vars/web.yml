with_early: file
with_late: file
with_enabled: file
with_last: file
