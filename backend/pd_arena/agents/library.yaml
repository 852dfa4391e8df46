# Well-known strategies, by slug. Names and attributions follow the Axelrod library's bibliography.
# A state reads: its move -> the next state after CC, CD, DC, DD (own move first).

_sources:
  - &axelrod1980 "Axelrod (1980), Effective Choice in the Prisoner's Dilemma, Journal of Conflict Resolution 24(1)"
  - &axelrod1984 "Axelrod (1984), The Evolution of Cooperation"
  - &dalbo2011 "Dal Bó and Fréchette (2011), American Economic Review 101(1)"
  - &fudenberg2012 "Fudenberg, Rand and Dreber (2012), Slow to Anger and Fast to Forgive, American Economic Review 102(2)"
  - &hilbe2013 "Hilbe, Nowak and Traulsen (2013), Adaptive dynamics of extortion and compliance, PLoS ONE 8(11)"
  - &li2011 "Li, Hingston and Kendall (2011), Engineering Design of Strategies for Winning Iterated Prisoner's Dilemma Competitions"
  - &prison "LIFL (1998), the PRISON program"
  - &stewart2012 "Stewart and Plotkin (2012), Extortion and cooperation in the Prisoner's Dilemma, PNAS 109(26)"

stft:
  name: Suspicious TFT
  policy: STFT
  source: *hilbe2013

tf2t:
  name: Tit for two tats
  policy: TF2T
  source: *axelrod1984

tf3t:
  name: Tit for three tats
  description: Cooperates unless the opponent's last three moves were all D.
  source: *fudenberg2012
  lookup: {xD xD xD: D, default: C}

two-tits-for-tat:
  name: Two tits for tat
  description: Defects if either of the opponent's last two moves was D.
  source: *axelrod1984
  lookup: {xD: D, xD xx: D, default: C}

hard-tft:
  name: Hard TFT
  description: Defects if any of the opponent's last three moves was D.
  source: The competition pages of prisoners-dilemma.com (archived 2017)
  lookup: {xD: D, xD xx: D, xD xx xx: D, default: C}

hard-tf2t:
  name: Hard tit for two tats
  description: Defects if the opponent's last three moves hold two defections in a row.
  source: *stewart2012
  lookup: {xD xD: D, xD xD xx: D, default: C}

slow-tft:
  name: Slow TFT
  description: Opens with C, and keeps its move until the opponent has played the other one twice in a row.
  source: *prison
  lookup: {start: C, xC xC: C, xD xD: D, Cx: C, Dx: D}

spiteful-tft:
  name: Spiteful TFT
  description: Plays TFT until the opponent defects twice in a row, then defects for good.
  source: *prison
  states:
    calm: C -> calm, angry, calm, angry
    angry: D -> calm, grim, calm, grim
    grim: D -> grim

anti-tft:
  name: Anti-TFT
  description: Opens with C, then plays the opposite of the opponent's last move.
  source: *hilbe2013
  lookup: {start: C, xC: D, xD: C}

bully:
  name: Bully
  description: Opens with D, goes on defecting against cooperation, and backs down after a defection.
  source: Nachbar (1992), Evolution in the finitely repeated prisoner's dilemma, Journal of Economic Behavior & Organization 19(3)
  lookup: {start: D, xC: D, xD: C}

alternator:
  name: Alternator
  description: Plays C, D, C, D and so on, whatever the opponent does.
  source: *axelrod1984
  states:
    odd: C -> even
    even: D -> odd

periodic-ccd:
  name: Periodic CCD
  description: Plays C, C, D over and over, whatever the opponent does.
  source: Mittal and Deb (2009), IEEE Transactions on Evolutionary Computation 13(3)
  states:
    first: C -> second
    second: C -> third
    third: D -> first

prober:
  name: Prober
  description: Opens D, C, C. Defects for good if the opponent cooperated in rounds 2 and 3, else plays TFT.
  source: *li2011
  states:
    probe: D -> watch
    watch: C -> hopeful, warned, hopeful, warned
    hopeful: C -> exploit, angry, exploit, angry
    warned: C -> calm, angry, calm, angry
    exploit: D -> exploit
    calm: C -> calm, angry, calm, angry
    angry: D -> calm, angry, calm, angry

prober-2:
  name: Prober 2
  description: Opens D, C, C. Cooperates for good if the opponent played D, C in rounds 2 and 3, else plays TFT.
  source: *prison
  states:
    probe: D -> watch
    watch: C -> calm, warned, calm, warned
    warned: C -> trust, angry, trust, angry
    trust: C -> trust
    calm: C -> calm, angry, calm, angry
    angry: D -> calm, angry, calm, angry

prober-3:
  name: Prober 3
  description: Opens D, C. Defects for good if the opponent cooperated in round 2, else plays TFT.
  source: *prison
  states:
    probe: D -> watch
    watch: C -> exploit, angry, exploit, angry
    exploit: D -> exploit
    angry: D -> calm, angry, calm, angry
    calm: C -> calm, angry, calm, angry

grim-either:
  name: Grim on either's D
  policy: GRIM_EITHER
  source: *dalbo2011

grim2:
  name: Grim2
  description: Cooperates until two rounds in a row each hold a D by either player, then defects for good.
  source: *fudenberg2012
  states:
    calm: C -> calm, wary, wary, wary
    wary: C -> calm, grim, grim, grim
    grim: D -> grim

grim3:
  name: Grim3
  description: Cooperates until three rounds in a row each hold a D by either player, then defects for good.
  source: *fudenberg2012
  states:
    calm: C -> calm, wary, wary, wary
    wary: C -> calm, warier, warier, warier
    warier: C -> calm, grim, grim, grim
    grim: D -> grim

t2:
  name: T2
  policy: T2
  source: *dalbo2011

soft-grudger:
  name: Soft grudger
  description: Cooperates until the opponent defects, answers with D, D, D, D, C, C, and starts afresh.
  source: *li2011
  states:
    calm: C -> calm, punish 1, calm, punish 1
    punish 1: D -> punish 2
    punish 2: D -> punish 3
    punish 3: D -> punish 4
    punish 4: D -> offer
    offer: C -> calm

fool-me-once:
  name: Fool me once
  description: Lets the opponent's first defection pass, and defects for good after the second.
  source: Marc Harper, in the Axelrod library
  states:
    calm: C -> calm, wary, calm, wary
    wary: C -> wary, grim, wary, grim
    grim: D -> grim

handshake:
  name: Handshake
  description: Opens C, D. Cooperates for good if the opponent did the same, else defects for good.
  source: Robson (1990), Efficiency in evolutionary games, Journal of Theoretical Biology 144(3)
  states:
    offer: C -> sign, stranger, sign, stranger
    sign: D -> stranger, friend, stranger, friend
    friend: C -> friend
    stranger: D -> stranger

fortress-3:
  name: Fortress 3
  description: Defects until the opponent has defected twice in a row, then cooperates as long as the opponent does.
  source: Ashlock and Ashlock (2006), IEEE International Conference on Evolutionary Computation
  states:
    shut: D -> shut, ajar, shut, ajar
    ajar: D -> shut, open, shut, open
    open: C -> open, shut, open, shut

firm-but-fair:
  name: Firm but fair
  description: Plays TFT, but after mutual defection offers C two times in three.
  source: "Frean (1994), The Prisoner's Dilemma without Synchrony, Proceedings: Biological Sciences 257"
  memory_one: {cc: 1, cd: 0, dc: 1, dd: 2/3}

joss:
  name: Joss
  description: Plays TFT, but answers cooperation with D one time in ten.
  source: *axelrod1980
  memory_one: {cc: 0.9, cd: 0, dc: 0.9, dd: 0}

grofman:
  name: Grofman
  description: Cooperates, except that after a round in which the moves differed it does so only two times in seven.
  source: *axelrod1980
  memory_one: {cc: 1, cd: 2/7, dc: 2/7, dd: 1}

extort-2:
  name: Extort-2
  description: >-
    Extortionate zero-determinant. With payoffs 5, 3, 1, 0, its long-run gain over mutual defection is twice the
    opponent's.
  source: *stewart2012
  memory_one: {cc: 8/9, cd: 1/2, dc: 1/3, dd: 0}

extort-3:
  name: Extort-3
  description: >-
    Extortionate zero-determinant. With payoffs 5, 3, 1, 0, its long-run gain over mutual defection is three times
    the opponent's.
  source: Press and Dyson (2012), PNAS 109(26)
  memory_one: {cc: 11/13, cd: 1/2, dc: 7/26, dd: 0}

zdgtft-2:
  name: ZDGTFT-2
  description: >-
    Generous zero-determinant. With payoffs 5, 3, 1, 0, it falls twice as far short of mutual cooperation as the
    opponent does in the long run.
  source: *stewart2012
  memory_one: {cc: 1, cd: 1/8, dc: 1, dd: 1/4}

set-2:
  name: SET-2
  description: >-
    Equalising zero-determinant. With payoffs 5, 3, 1, 0, the opponent earns 2 a round in the long run, whatever it
    does.
  source: Kuhn (2017), Prisoner's Dilemma, Stanford Encyclopedia of Philosophy
  memory_one: {cc: 3/4, cd: 1/4, dc: 1/2, dd: 1/4}
