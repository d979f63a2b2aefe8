// Has no instruction at all.
ps_5_0
