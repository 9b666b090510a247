# In this folder: gnuplot taylor_green.gp
set terminal svg size 640,400 background "white"
set output "taylor_green.svg"
set xlabel "time"
set ylabel "dissipation"
set key left top
$published << END
5 0.00412713
8 0.01037298
8.98 0.01285649
10 0.01127273
END
plot [0:10.2] "taylor_green.txt" using 1:4 with lines linewidth 2 title "Wefft, 256³ modes", \
     $published with points pointtype 6 pointsize 1.2 linecolor "black" title "Xcompact3d, 512³"
