<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kernel_lab">
  <testsuite name="student_a.cu" tests="6" failures="0">
    <testcase classname="student_a.cu" name="matches are counted at any size"></testcase>
    <testcase classname="student_a.cu" name="a test has settings of its own"></testcase>
    <testcase classname="student_a.cu" name="values of other types are scaled"></testcase>
    <testcase classname="student_a.cu" name="the race on the flag is suppressed"></testcase>
    <testcase classname="student_a.cu" name="the threads share the work"></testcase>
    <testcase classname="student_a.cu" name="eight blocks fit on an SM"></testcase>
  </testsuite>
  <testsuite name="student_b" tests="6" failures="5">
    <testcase classname="student_b" name="matches are counted at any size"><failure message="wrong-result, race">input:   values = {74, 67, 72, 96, 23, 73, 57, 27, ... 1000 in all}
         count = {0}
launch:  count_above&lt;&lt;&lt;8, 128&gt;&gt;&gt;(values, count, 51, 1000)
on:      class/student_b/.gpu1.toml, serial schedule
count[0]: expected 486, actual 16

error[race]: two threads access `count[0]` with nothing to order them
 --&gt; class/student_b/exercise.cu:9:44
  |
9 |   if (i &lt; n &amp;&amp; values[i] &gt; limit) count[0] += 1;
  |                                   -------- read by thread (0,0,0) of block (0,0,0)
  |                                   ^^^^^^^^ written by thread (1,0,0) of block (1,0,0)
  |
  = note: what happened to the value, which began as 0:
      1. thread (0,0,0) of block (0,0,0) on SM 0 reads 0 from L2
      2. thread (0,0,0) of block (0,0,0) on SM 0 writes 1 to L2
      3. after 55 other writes, thread (1,0,0) of block (1,0,0) on SM 1 reads 4 from L2
      4. thread (1,0,0) of block (1,0,0) on SM 1 writes 5 to L2
  = note: an update is a read, some arithmetic and a write, and other threads get in between
  = note: this mistake was made 486 times, and 470 updates were lost
  = help: make the update one indivisible step, with `atomicAdd`, `atomicMax`, `atomicInc` or their kin
replay:  warpbox grade kernel_lab class/student_b --single --seed 5 --test 1</failure></testcase>
    <testcase classname="student_b" name="a test has settings of its own"><failure message="wrong-result, race">the details of this test are hidden</failure></testcase>
    <testcase classname="student_b" name="values of other types are scaled"></testcase>
    <testcase classname="student_b" name="the race on the flag is suppressed"><failure message="suppression, race">input:   seen = {-1}
launch:  mark_seen&lt;&lt;&lt;1, 2&gt;&gt;&gt;(seen)
on:      class/student_b/.gpu4.toml, serial schedule
class/student_b/exercise.supp: it has no rule, such as `race:array_name`

error[race]: two threads write `seen[0]` with nothing to order them
  --&gt; class/student_b/others.cuh:14:48
   |
14 | __global__ void mark_seen(int* seen) { seen[0] = threadIdx.x; }
   |                                        ------- written by thread (0,0,0) of block (0,0,0)
   |                                        ^^^^^^^ written by thread (1,0,0) of block (0,0,0)
   |
   = note: what happened to the value:
       1. thread (1,0,0) of block (0,0,0) on SM 0 writes 1 to L2
   = note: either write may be the one that stays; it is a race even if the values are equal
   = help: give each thread an element of its own, let one thread do the write, or use `atomicExch`
replay:  warpbox grade kernel_lab class/student_b --single --seed 5 --test 4</failure></testcase>
    <testcase classname="student_b" name="the threads share the work"><failure message="not-graded">speed counts once &quot;matches are counted at any size&quot; passes</failure></testcase>
    <testcase classname="student_b" name="eight blocks fit on an SM"><failure message="not-graded">speed counts once &quot;matches are counted at any size&quot; passes</failure></testcase>
  </testsuite>
</testsuites>
