from: play
