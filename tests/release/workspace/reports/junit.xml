<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by kaligen -->
<testsuites name="kaligen check" tests="32" failures="0" errors="0" skipped="0">
  <testsuite name="workshop" tests="6" failures="0" errors="0" skipped="0">
    <testcase classname="workshop" name="workshop, casual: win rate drift">
      <system-out>workshop, casual: win rate 73% -&gt; 75% (change -4 to +8 points, allowed 12).</system-out>
    </testcase>
    <testcase classname="workshop" name="workshop, casual: timeout rate drift">
      <system-out>workshop, casual: timeout rate 0.4% -&gt; 1% (change -1 to +2 points, allowed 10).</system-out>
    </testcase>
    <testcase classname="workshop" name="workshop, casual: mean score drift">
      <system-out>workshop, casual: mean score -2,345 -&gt; -2,304 (change -408 to +490, allowed 1,200).</system-out>
    </testcase>
    <testcase classname="workshop" name="workshop, casual: mean moves drift">
      <system-out>workshop, casual: mean moves 15 -&gt; 16 (change -2 to +2, allowed 3.85 (25%)).</system-out>
    </testcase>
    <testcase classname="workshop" name="workshop, casual: score at percentile 50 drift">
      <system-out>workshop, casual: score at percentile 50 -1,310 -&gt; -1,330 (change -500 to +336, allowed 1,500).</system-out>
    </testcase>
    <testcase classname="workshop" name="workshop, casual: win rate band">
      <system-out>workshop, casual: win rate 75% (69-80%, expected 40-95%).</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mid" tests="11" failures="0" errors="0" skipped="0">
    <testcase classname="mid" name="mid, casual: win rate drift">
      <system-out>mid, casual: win rate 60% -&gt; 60% (change -7 to +6 points, allowed 12).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, casual: timeout rate drift">
      <system-out>mid, casual: timeout rate 1% -&gt; 1% (change -1 to +2 points, allowed 10).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, casual: mean score drift">
      <system-out>mid, casual: mean score -3,004 -&gt; -2,950 (change -391 to +500, allowed 1,200).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, casual: mean moves drift">
      <system-out>mid, casual: mean moves 18 -&gt; 18 (change -2 to +1, allowed 4.53 (25%)).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, casual: score at percentile 50 drift">
      <system-out>mid, casual: score at percentile 50 -2,600 -&gt; -2,120 (change -436 to +1,077, allowed 1,500).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, level workshop-0007, casual: win rate drift">
      <system-out>mid, level workshop-0007, casual: win rate 47% -&gt; 50% (change -8 to +14 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, level workshop-0009, casual: win rate drift">
      <system-out>mid, level workshop-0009, casual: win rate 63% -&gt; 64% (change -10 to +12 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="mid" name="mid, level workshop-0011, casual: win rate drift">
      <system-out>mid, level workshop-0011, casual: win rate 71% -&gt; 66% (change -16 to +5 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="mid" name="mid: share of levels solved band">
      <system-out>mid: share of levels solved 100% (100-100%, expected 100-100%).</system-out>
    </testcase>
    <testcase classname="mid" name="mid: measured figures are current" />
    <testcase classname="mid" name="mid: stored solutions win" />
  </testsuite>
  <testsuite name="levels" tests="15" failures="0" errors="0" skipped="0">
    <testcase classname="levels" name="levels, casual: win rate drift">
      <system-out>levels, casual: win rate 73% -&gt; 74% (change -2 to +4 points, allowed 12).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, casual: timeout rate drift">
      <system-out>levels, casual: timeout rate 0.3% -&gt; 0.1% (change -0.4 to +0.3 points, allowed 10).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, casual: mean score drift">
      <system-out>levels, casual: mean score -1,223 -&gt; -1,177 (change -147 to +239, allowed 1,200).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, casual: mean moves drift">
      <system-out>levels, casual: mean moves 11.1 -&gt; 10.9 (change -2.4 to +2.2, allowed 2.76 (25%)).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, casual: score at percentile 50 drift">
      <system-out>levels, casual: score at percentile 50 -600 -&gt; -520 (change -113 to +208, allowed 1,500).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-01, casual: win rate drift">
      <system-out>levels, level story-01, casual: win rate 84% -&gt; 79% (change -16 to +5 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level boss-02, casual: win rate drift">
      <system-out>levels, level boss-02, casual: win rate 99% -&gt; 99% (change -6 to +1 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-03, casual: win rate drift">
      <system-out>levels, level story-03, casual: win rate 63% -&gt; 68% (change -7 to +17 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-04, casual: win rate drift">
      <system-out>levels, level story-04, casual: win rate 46% -&gt; 51% (change -8 to +17 points, allowed 25).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-01, casual: win rate curve">
      <system-out>levels, level story-01, casual: win rate 83% (76-89%, its plan's curve asks for 73-97%).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-03, casual: win rate curve">
      <system-out>levels, level story-03, casual: win rate 63% (57-69%, its plan's curve asks for 49.7-73.7%).</system-out>
    </testcase>
    <testcase classname="levels" name="levels, level story-04, casual: win rate curve">
      <system-out>levels, level story-04, casual: win rate 47.2% (38.4-56.2%, its plan's curve asks for 38-62%).</system-out>
    </testcase>
    <testcase classname="levels" name="levels: measured figures are current" />
    <testcase classname="levels" name="levels: a level for each slot of the plan" />
    <testcase classname="levels" name="levels: stored solutions win" />
  </testsuite>
</testsuites>
