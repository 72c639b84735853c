# The cases of the conformance kit, the simplest first. The engine works out their traces.
#
# Unless a case says otherwise, nothing spawns, the other rules are at their defaults, and the one
# target asks for S P S P on the first four squares of the last row. `illegal` is an action that
# must be refused after `moves`. A `new` case is one that the first kit did not have.

# Moving

- name: a-move-costs-points
  rule: A move takes a piece to an empty square. It counts as a move and costs score.move, and a score can be negative.
  board: C..H .... .... ....
  moves: a1-b3 d1-a1
- name: a-path-may-wind
  rule: A piece travels any distance by steps up, down, left and right over empty squares.
  board: Cx.. .x.x ...x xxxx
  moves: a1-d1
- name: no-diagonal-steps
  rule: A piece never steps diagonally.
  board: C.x. xx.. .... ....
  moves: a1-b1
- name: the-edges-do-not-wrap
  rule: A path ends at the edge of the board.
  board: .x.C .x.. .x.. .x..
  moves: d1-d2
- name: pieces-block-paths
  rule: A path crosses only empty squares, so not other pieces.
  board: .C.. HPHS .... ....
  moves: b1-a1
- name: knots-never-move
  rule: Knots stay where they are, and block paths.
  board: .C.. chsp x... ....
  moves: b1-a1
- name: an-embellishment-is-a-piece
  rule: An embellishment moves like any other piece.
  board: E... .... .... ....
  moves: a1-c2
- name: a-target-square-is-empty
  rule: Until something stands on it, a target square is as empty as any other.
  board: .xx. .xx. Cxx. ....
  moves: a3-d1 d1-b4

# Targets

- name: a-target-of-four
  rule: A target clears when all its squares hold locked pieces. One of four squares scores score.target4.
  board: P..C .... .... SPS.
  targets: {a4: SPSP, c1: CH HC}
  moves: a1-d4
- name: a-target-of-six
  rule: A target of six squares scores score.target6.
  board: CHS. PC.. S... ...H
  targets: {a1: CHS PCH, a4: SPSP}
  moves: d4-c2
- name: a-target-of-any-shape
  rule: A target covers the squares of its pattern that have a letter. A dot is no part of it.
  board: PC.. H.S. .... ...P
  targets: {a1: .C. HPS, a4: SPSP}
  moves: d4-b2
- name: a-target-wants-the-right-kinds
  rule: A piece is locked only on a target square that it fits.
  board: S... .... .... SPS.
  moves: a1-d4
- name: an-embellishment-fits-a-target
  rule: An embellishment fits any target square.
  board: E..C .... .... EPS.
  targets: {a4: SPSP, c1: CH HC}
  moves: a1-d4
- name: a-locked-piece-can-move
  rule: Locking does not stop a piece from moving, and it is loose again once it has left.
  board: P... .... .... SPS.
  moves: b4-b3 a1-d4
- name: knots-do-not-lock
  rule: A knot on a target square does not count towards the target, even if it is of that kind or plain.
  board: P... .... .... sxS.
  moves: a1-d4
- name: a-finished-target-leaves-ordinary-squares
  rule: A cleared target is finished, and its squares are ordinary from then on.
  board: CC.C C..C ..CC C..H
  targets: {a1: CC CC, a4: SPSP}
  moves: d1-b2 d2-a1 c3-b1 d3-b2 a4-a2

# Groups

- name: a-group-of-four
  rule: A 2x2 window of one kind is a group of four. It clears and scores score.group4, and pieces beside it stay.
  board: CCC. C... ...C ....
  moves: d3-b2
- name: a-group-in-the-far-corner
  rule: Any 2x2 block is a window, at every edge of the board.
  board: H....C ...... ...... .....H ....HH
  moves: a1-e4
- name: a-line-is-no-group
  rule: Only a full window of one kind is a group. A line of four is none, nor is a window of mixed kinds.
  board: CCC. H..C CH.. ....
  moves: d2-d1 b3-b2
- name: a-group-of-six
  rule: Two complete windows side by side are a group of six, which scores score.group6. Both are found before either is emptied.
  board: CCC. C.C. ...C H...
  moves: d3-b2
- name: an-upright-group-of-six
  rule: Two complete windows, one above the other, are a group of six.
  board: HH.. H... HH.H C...
  moves: d3-b2
- name: an-embellishment-fits-a-group
  rule: An embellishment fits a window of any kind.
  board: PE.. P... ...P H...
  moves: d3-b2
- name: a-group-of-embellishments
  rule: One kind fits all four squares of a window of embellishments, so it is complete.
  board: EE.. E... ...E H...
  moves: d3-b2
- name: windows-are-judged-one-by-one
  rule: An embellishment may count as one kind in one window, and as another in the next.
  board: CEH. C.H. ...E H...
  moves: d3-b2
- name: a-knot-clears-with-its-kind
  rule: A patterned knot fits a window of its kind, and clears with it.
  board: Hh.. h... ...H H...
  moves: d3-b2
- name: a-knot-of-another-kind
  rule: A patterned knot fits only its own kind.
  board: Hc.. H... ...H ....
  moves: d3-b2
- name: a-plain-knot-fits-any-kind
  rule: A plain knot fits a window of any kind, and one piece is enough for a group.
  board: xx.. x... ...S H...
  moves: d3-b2
- name: knots-alone-never-clear
  rule: A window of nothing but knots is never complete.
  board: cc.. cx.. ...H ....
  moves: d3-d2
- name: a-locked-piece-is-in-no-group
  rule: A window that holds a locked piece is not complete.
  board: S... .... S... SS..
  moves: a1-b3
- name: a-locked-embellishment-is-in-no-group
  rule: An embellishment on a target square is locked, so its window is not complete.
  board: S... .... S... ES..
  moves: a1-b3
- name: a-group-on-a-target
  rule: Loose pieces and knots on target squares clear in a group, and the target stays. So a knot on a target has to be cleared first.
  board: CSPC .... C... cCSP
  targets: {a4: SPSP, c2: HH HH}
  moves: a1-b3 b1-a4 c1-b4
- name: clearing-finds-all-first
  rule: Clearing finds all that is complete, and only then empties it. The pieces of a target are locked until then, so they join no window.
  board: CCC. C.C. ...C ....
  targets: {a1: CC CC, a4: SPSP}
  moves: d3-b2

# Gaps

- name: a-gap-blocks-paths
  rule: A gap is never empty, so no piece crosses it or stops on it.
  board: C._. ___. .... ....
  moves: a1-b1
- name: a-gap-is-in-no-group
  rule: A window that holds a gap is never complete, and nothing clears a gap.
  board: C_.. C... C..C ...C
  moves: d3-b2 d4-b3
- name: a-gap-is-no-kind
  new: true
  rule: A gap is not a kind that embellishments could fit, so three of them and a gap are no group.
  board: E_.. E... ...E ....
  moves: d3-b2
- name: nothing-spawns-on-a-gap
  rule: A gap is not counted among the empty squares, so no piece spawns on it.
  board: __.._ _C... ..._. _..._ ...._
  rules: {spawn.rate: 4}
  moves: b2-c2

# Chains. On this board each of four moves makes a group of four.

- name: a-chain-multiplies
  rule: Free moves in a row form a chain. By default link k scores k times its points, and each still costs score.move.
  board: &groups CC.HH.SS C..H..S. ........ CHSP.PP. .....P.. ......HC
  rules: {special.clears: 0}
  moves: &four a4-b2 b4-e2 c4-h2 d4-g5
- name: a-quiet-move-ends-the-chain
  rule: A move that clears nothing ends the chain.
  board: *groups
  rules: {special.clears: 0}
  moves: &two_chains a4-b2 b4-e2 g6-f6 c4-h2 d4-g5
- name: a-flat-chain
  rule: If score.chain is flat, each link scores its points once.
  board: *groups
  rules: {score.chain: flat, special.clears: 0}
  moves: *four
- name: a-link-bonus
  rule: Each link from the second on also scores score.link, which is never multiplied.
  board: *groups
  rules: {score.link: 7, special.clears: 0}
  moves: *four
- name: a-link-bonus-in-a-flat-chain
  rule: A link scores score.link in a flat chain too.
  board: *groups
  rules: {score.chain: flat, score.link: 7, special.clears: 0}
  moves: *four
- name: a-target-is-a-link
  rule: A move that finishes a target is a link like any other, and its points are multiplied.
  board: CC.HH.P C..H... ....... CH..... SPS...P
  targets: {a5: SPSP, f3: CH HC}
  rules: {special.clears: 0}
  moves: a4-b2 g1-d5 b4-e2
- name: the-points-are-the-levels-own
  rule: Each level sets its own points for targets, groups and moves. A group of six is multiplied in a chain like any other.
  board: CC.HHH.P C..H.H.. .CH..... SPS.CHS. ....PC.H
  targets: {a4: SPSP, e4: CHS PCH}
  rules: {score.target4: 900, score.target6: 1700, score.group4: 40, score.group6: 110, score.move: 3}
  moves: b3-b2 c3-e2 h1-d4 h5-g5
- name: a-long-chain
  rule: A chain has no greatest length.
  board: &many_groups [
    CC.HH.SS.PP., C..H..S..P.., ............, CHSPCHSP...C,
    ............, C..H..S..P.., CC.HH.SS.PP., ............]
  rules: {special.clears: 0}
  moves: a4-b2 b4-e2 c4-h2 d4-k2 e4-b6 f4-e6 g4-h6 h4-k6
- name: scores-outgrow-32-bits
  rule: Points may be set as high as 1,000,000,000, so a score needs 64 bits.
  board: *groups
  rules: {score.group4: 1000000000, special.clears: 0}
  moves: *four

# Earning the special move

- name: a-special-move-at-the-threshold
  rule: A chain earns a special move once its links have scored special.threshold, with no move's cost taken off.
  board: *groups
  moves: a4-b2 b4-e2 c4-h2
- name: no-special-move-below-the-threshold
  rule: A chain that is one point short of special.threshold earns nothing yet.
  board: *groups
  rules: {special.threshold: 601}
  moves: *four
- name: one-special-move-from-the-second-link
  rule: A chain earns one special move at most, and never at its first link.
  board: *groups
  rules: {special.threshold: 0}
  moves: *four
- name: the-threshold-in-a-flat-chain
  rule: What counts towards the special move is what the links scored, so in a flat chain their points count once.
  board: *groups
  rules: {score.chain: flat, special.threshold: 300}
  moves: *four
- name: the-link-bonus-counts-towards-the-threshold
  rule: What the links have scored includes score.link.
  board: *groups
  rules: {score.chain: flat, score.link: 50, special.threshold: 250}
  moves: a4-b2 b4-e2
- name: each-chain-starts-from-nothing
  rule: The points of an earlier chain do not count towards the special move.
  board: *groups
  rules: {special.threshold: 500}
  moves: *two_chains
- name: special-moves-add-up
  rule: Each chain can earn a special move, and they add up.
  board: *groups
  rules: {special.threshold: 0}
  moves: *two_chains
- name: special-moves-have-no-limit
  rule: Any number of special moves can be in hand.
  board: *many_groups
  rules: {special.threshold: 0}
  moves: a4-b2 b4-e2 l4-l5 c4-h2 d4-k2 l5-l4 e4-b6 f4-e6 l4-l5 g4-h6 h4-k6
- name: special-moves-turned-off
  rule: No special move is earned when special.clears is 0.
  board: *groups
  rules: {special.threshold: 0, special.clears: 0}
  moves: a4-b2 b4-e2

# Spawning

- name: pieces-spawn
  rule: After a move that clears nothing, spawn.rate pieces land. Each takes one draw, whose high half picks an empty square in reading order, and whose low half picks the letter.
  board: &open C..... ...... ...... ...... ......
  rules: {spawn.rate: 3}
  moves: a1-b1 b1-a1 a1-b1
- name: the-games-seed-starts-the-stream
  rule: The stream starts at the seed of the game, which is not always the level's, and may be as high as 4,294,967,295.
  board: *open
  rules: {spawn.rate: 3}
  game_seed: 4294967295
  moves: a1-b1
- name: weights-pick-the-letter
  rule: The letter is the first of C, H, S, P and E whose running sum of weights is above the drawn number. A weight of 0 never spawns.
  board: *open
  rules: {spawn.rate: 14, spawn.weights: {C: 0, H: 1, S: 0, P: 2, E: 1}}
  moves: a1-b1
- name: large-weights
  rule: Weights may be as high as 100,000,000, so the product of a half and their total needs 64 bits.
  board: *open
  rules:
    spawn.rate: 10
    spawn.weights: {C: 100000000, H: 100000000, S: 100000000, P: 100000000, E: 99999999}
  moves: a1-b1
- name: spawns-land-on-any-empty-square
  rule: A piece may land on a target square, and on the square that the move has just left.
  board: C.__ ____ ____ ....
  rules: {spawn.rate: 4, spawn.weights: {H: 1}}
  moves: a1-b1
- name: a-fractional-rate
  rule: The credit starts at 0, each quiet move adds spawn.rate, and the whole pieces are taken out. A rate of 2.5 deals 2, 3, 2, 3.
  board: C....... ........ ........ ........ ........ ........
  rules: {spawn.rate: 2.5}
  moves: a1-b1 b1-a1 a1-b1 b1-a1
- name: the-credit-is-exact
  rule: The credit is a whole number of thousandths. Ten moves at a rate of 0.1 deal one piece, which floating point would miss.
  board: *open
  rules: {spawn.rate: 0.1}
  moves: a1-b1 b1-a1 a1-b1 b1-a1 a1-b1 b1-a1 a1-b1 b1-a1 a1-b1 b1-a1
- name: the-rate-is-rounded
  new: true
  rule: Round spawn.rate times 1000 to the nearest whole number. In floating point 2.01 gives just under 2010, and with 2009 the hundredth move deals two pieces in place of three.
  board: *open
  rules: {spawn.rate: 2.01, spawn.weights: {C: 1}, max_moves: 200}
  moves: >
    a1-b1 b1-a1 a1-e3 f2-a1 a1-b1 b1-a1 a1-b1 b1-d2 d1-a1 a1-b1 b1-b2 f2-a1 a1-b1 b1-b5 c1-e4 b1-a1
    a1-b1 d1-c1 a3-c4 f3-a1 a1-c4 e3-a1 a1-b4 b2-a1 a1-b1 b1-c1 f1-a1 a1-b1 b1-a1 a1-d4 c1-e2 b1-a1
    a1-e3 f1-a2 d2-a1 a1-b1 b1-b5 e1-a1 a1-b1 b1-a1 a1-d4 d1-c4 e1-a1 a1-b1 b1-d2 a2-c3 b2-c4 c1-a1
    a1-e3 d1-a1 a1-e2 b1-a1 a1-b1 b1-e2 a1-b4 a3-a1 a1-f2 e1-a1 a1-d4 d1-a1 a1-b1 b1-e3 f1-a1 a1-b1
    b1-e1 c1-d2 f1-a1 a1-b1 b1-b2 c1-a1 a1-c3 c1-a1 a1-b1 b1-e3 f1-a1 a1-b1 b1-a1 e1-b1 f1-e3 f1-a1
    a1-b1 b1-b5 a1-d1 a2-a1 a1-b1 b1-c2 c1-a1 a1-c1 b1-b2 a1-b4 c1-a1 a1-e2 c1-a1 a1-e4 e1-a1 a1-b1
    c1-c3 b1-a1 a1-b1 b1-c2
- name: a-free-move-spawns-nothing
  rule: A move that clears something is free. Nothing spawns, and the credit stays as it was.
  board: *groups
  rules: {spawn.rate: 0.5}
  moves: h6-h5 a4-b2 h5-h6
- name: spawned-groups-score-nothing
  seed: 3
  rule: Windows that spawned pieces complete are cleared, but score nothing and start no chain.
  board: CC_HH. C._H.. ___..H ....P.
  rules: {spawn.rate: 1, spawn.weights: {C: 1}}
  moves: e4-f4 f3-e2
- name: the-board-clears-once-after-the-last-spawn
  rule: The board is cleared once, after the last piece has landed.
  board: CCC_H ..._. _____ ....x
  rules: {spawn.rate: 6, spawn.weights: {C: 1}}
  moves: e1-e2
- name: a-spawn-finishes-a-target
  seed: 11
  rule: A target that a spawn finishes scores its points once, even just after a chain.
  board: CC_HH. C._H.. ___..H ....P.
  targets: {a1: CC CC, a4: SPSP}
  rules: {spawn.rate: 2, spawn.weights: {C: 1}, score.link: 7}
  moves: f3-e2 e4-f4
- name: a-spawn-finishes-a-target-of-six
  rule: A target of six squares that a spawn finishes scores score.target6.
  board: C.__ ____ CHS_ PC._
  targets: {a3: CHS PCH}
  rules: {spawn.rate: 3, spawn.weights: {H: 1}}
  moves: a1-b1
- name: spawns-finish-two-targets-at-once
  rule: All targets that are complete clear together, and each scores.
  board: C.__ ____ SPS. SPS.
  targets: {a3: SPSP, a4: SPSP}
  rules: {spawn.rate: 3, spawn.weights: {P: 1}}
  moves: a1-b1
- name: a-spawned-target-is-in-no-chain
  seed: 9
  rule: The points of a target that a spawn finishes do not count towards a special move.
  board: CC.HH._ C..H.._ CH....S _______ SPS.___ ....___
  targets: {a5: SPSP, a6: SPSP}
  rules: {spawn.rate: 1, spawn.weights: {P: 1}}
  moves: g3-f3 b3-e2 a3-b2
- name: spawns-without-room-are-dropped
  seed: 2
  rule: Pieces that find the board full are dropped. They take no draw, and are not owed later.
  board: CC_H. C._PS H__HP PSPS_
  rules: {spawn.rate: 3}
  moves: d1-e1 a3-a2
- name: dropped-spawns-keep-the-credit
  seed: 2
  rule: When pieces are dropped, the fraction that is left of the credit stays.
  board: CC_H. C._PS H__HP PSPS_
  rules: {spawn.rate: 3.5}
  moves: d1-e1 a3-a2
- name: the-largest-board
  rule: A board has up to 16 columns and rows, from a1 at the top left to p16, and up to 16 targets.
  board: [
    C..............., ................, ................, ................,
    ................, ................, ................, ................,
    ................, ................, ................, ................,
    ................, ................, ................, P...........CHS.]
  targets: {
    m1: CHSP, m2: CHSP, m3: CHSP, m4: CHSP, m5: CHSP, m6: CHSP, m7: CHSP, m8: CHSP,
    m9: CHSP, m10: CHSP, m11: CHSP, m12: CHSP, m13: CHSP, m14: CHSP, m15: CHSP, m16: CHSP}
  rules: {spawn.rate: 5}
  moves: a16-p16 a1-k12

# Playing the special move

- name: the-special-move-removes-pieces
  rule: The special move spends one, and removes special.clears loose pieces. Each takes a draw, whose high half picks one in reading order. It is not a move, and leaves the score as it was.
  board: *groups
  rules: {special.threshold: 0, special.clears: 3}
  moves: a4-b2 b4-e2 special
- name: the-special-move-spares-locked-pieces
  rule: The special move removes as many loose pieces as there are, but no locked piece and no knot.
  board: &few_loose CC.HH.x C..H..p ......E CH....S SE.C...
  rules: {special.threshold: 0}
  moves: a4-b2 b4-e2 special
- name: the-last-removal-takes-a-draw
  rule: Each piece that the special move removes takes one draw, even the last, and there are no others.
  board: *few_loose
  rules: {special.threshold: 0, spawn.rate: 2}
  moves: a4-b2 b4-e2 special a5-a4
- name: the-special-move-keeps-the-chain
  rule: The chain goes on after the special move, and earns no second one.
  board: *groups
  rules: {special.threshold: 0, special.clears: 1}
  moves: a4-b2 b4-e2 special c4-h2
- name: the-special-move-keeps-the-chains-points
  seed: 0
  rule: What a chain scored before a special move still counts towards the next one.
  board: *groups
  rules: {special.threshold: 300, special.clears: 1}
  moves: a4-b2 b4-e2 g6-f6 c4-h2 special d4-g5
- name: the-special-move-spawns-nothing
  rule: The special move spawns nothing, and leaves the credit as it was.
  board: *few_loose
  rules: {special.threshold: 0, spawn.rate: 0.5}
  moves: g4-g5 a4-b2 b4-e2 special a5-a4

# Refill

- name: a-refill
  rule: If an action leaves targets but no pieces, single pieces spawn until there is one.
  board: &one_group CC.. C... ...C ....
  rules: {spawn.rate: 3}
  moves: d3-b2
- name: no-refill-without-spawns
  rule: There is no refill when spawn.rate is 0, so a game without pieces is stuck.
  board: *one_group
  moves: d3-b2
- name: no-refill-beside-a-locked-piece
  rule: A locked piece is a piece, so a board that holds one is not refilled.
  board: CC.. C... ...C S...
  rules: {spawn.rate: 3}
  moves: d3-b2
- name: a-refill-may-repeat
  seed: 4
  rule: Each piece of a refill is followed by clearing, and if that takes it, another spawns.
  board: CC_xx C._x. .C___ ...._
  rules: {spawn.rate: 1}
  moves: b3-b2
- name: a-refill-keeps-the-chain
  seed: 10
  rule: A refill does not end the chain.
  board: CC.xx C..x. ..C.. .....
  rules: {spawn.rate: 1}
  moves: c3-b2 a1-e2
- name: a-refill-keeps-the-credit
  seed: 10
  rule: A refill does not touch the credit, and happens at any rate above 0.
  board: *one_group
  rules: {spawn.rate: 0.5}
  moves: d3-d2 d2-b2 a1-b1
- name: a-refill-on-the-last-move
  rule: The refill comes before the status is judged, so it follows the last move too.
  board: *one_group
  rules: {spawn.rate: 3, max_moves: 1}
  moves: d3-b2
- name: a-refill-after-the-special-move
  rule: Any action can lead to a refill, the special move too.
  board: CC.HH. C..H.. ...... CH...S ......
  rules: {spawn.rate: 1, special.threshold: 0}
  moves: a4-b2 b4-e2 special

# The end

- name: a-win
  rule: The game is won when no target is left, even in mid-chain. Nothing is refilled, and no action is legal.
  board: CC.P C... ...C SPS.
  rules: {spawn.rate: 3}
  moves: d3-b2 d1-d4
- name: a-win-on-the-last-move
  rule: A win comes before a timeout.
  board: &nearly_won P..C .... .... SPS.
  rules: {max_moves: 1}
  moves: a1-d4
- name: the-bonuses-for-a-win
  rule: A win adds score.win, and score.spare_move for each move left, which is max_moves less the moves made.
  board: *nearly_won
  rules: {score.win: 2000, score.spare_move: 100, max_moves: 10}
  moves: d1-d2 a1-d4
- name: a-win-by-a-spawn
  rule: A spawn can win the game, which adds the same bonuses.
  board: C._. ____ ____ SPS.
  rules: {spawn.rate: 3, spawn.weights: {P: 1}, score.win: 2000, score.spare_move: 100}
  moves: a1-b1
- name: a-win-earns-no-special-move
  rule: The bonuses for a win are not multiplied, and do not count towards a special move.
  board: CC.P C... ...C SPS.
  rules: {score.win: 2000, score.spare_move: 100, special.threshold: 2101}
  moves: d3-b2 d1-d4
- name: a-timeout
  rule: The game times out when max_moves moves have been made, free ones included. A special move in hand does not save it, and a loss has no bonus.
  board: *groups
  rules: {max_moves: 3, special.threshold: 0, score.win: 2000}
  moves: h6-h5 a4-b2 b4-e2
- name: stuck-on-a-full-board
  rule: The game is stuck when neither a move nor a special move is possible.
  board: &nearly_full C.HS SPCH CHSP HCPS
  rules: {spawn.rate: 1}
  moves: a1-b1
- name: stuck-beside-empty-squares
  rule: Empty squares that no piece can reach do not keep a game going.
  board: CC_H C._x .C__ ....
  moves: b3-b2
- name: stuck-comes-before-timeout
  rule: A game that is stuck at its last move is stuck, not timed out.
  board: *nearly_full
  rules: {spawn.rate: 1, max_moves: 1}
  moves: a1-b1
- name: a-special-move-keeps-a-game-going
  rule: A game without a move is not stuck while the special move is possible.
  board: CC.HH_S C..H._x CH...__ .......
  rules: {special.threshold: 0}
  moves: a3-b2 b3-e2 special
- name: stuck-with-a-special-move
  rule: The special move needs a loose piece, so a game can be stuck with one in hand.
  board: CC.HH C..H. .C.H. _.... Sx...
  rules: {special.threshold: 0}
  moves: b3-b2 d3-e2
- name: stuck-from-the-start
  rule: The status is judged at the start too. A refill follows only an action, so a level without pieces starts stuck.
  board: .... .... .... ....
  rules: {spawn.rate: 3}

# Illegal actions

- name: no-piece-on-the-square
  rule: A move starts on a square that holds a piece.
  board: &walled C.H. .xPx xx_. ....
  illegal: b1-a2
- name: moving-a-knot
  rule: A knot never moves.
  board: *walled
  illegal: b2-b1
- name: onto-a-piece
  rule: A move ends on an empty square, so not on a piece.
  board: *walled
  illegal: c1-c2
- name: onto-a-knot
  rule: A move ends on an empty square, so not on a knot.
  board: *walled
  illegal: c2-d2
- name: staying-put
  rule: A piece must move to another square.
  board: *walled
  illegal: a1-a1
- name: a-blocked-path
  rule: A move needs a path over empty squares.
  board: *walled
  illegal: a1-d1
- name: a-diagonal-step
  rule: A path has no diagonal steps.
  board: *walled
  illegal: c2-b1
- name: onto-a-gap
  rule: No piece stops on a gap.
  board: *walled
  illegal: c2-c3
- name: across-a-gap
  rule: No piece crosses a gap.
  board: *walled
  illegal: c2-c4
- name: off-the-board
  rule: A move ends on the board.
  board: *nearly_won
  illegal: d1-e1
- name: a-special-move-that-was-not-earned
  rule: The special move needs one in hand.
  board: *walled
  illegal: special
- name: a-special-move-that-was-spent
  rule: The special move is spent when it is played.
  board: *groups
  rules: {special.threshold: 0, special.clears: 1}
  moves: a4-b2 b4-e2 special
  illegal: special
- name: a-special-move-without-a-loose-piece
  rule: The special move needs a loose piece.
  board: CC.HH C..H. .C.H. S....
  rules: {special.threshold: 0}
  moves: b3-b2 d3-e2
  illegal: special
- name: a-move-after-a-win
  rule: Only a game that is being played allows an action, so a won one does not.
  board: *nearly_won
  moves: a1-d4
  illegal: d1-d2
- name: a-move-after-a-timeout
  rule: No move is allowed once the game has timed out.
  board: *nearly_won
  rules: {max_moves: 1}
  moves: d1-d2
  illegal: a1-d4
- name: a-special-move-after-a-timeout
  rule: The special move is not counted as a move, but is not allowed once the game has timed out.
  board: *groups
  rules: {special.threshold: 0, max_moves: 2}
  moves: a4-b2 b4-e2
  illegal: special
