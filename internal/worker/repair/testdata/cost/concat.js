let all = [];
for (let i = 0; i < 2000; i++) all = all.concat([i], { i });
