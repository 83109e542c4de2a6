-- every form of the dialect
-- by smidge
a=-1 b=- 1 c=a-1 d=a*-1 e=~1 f=-b g=0x1f.8+0b10.1+.5
local h,i=1,2 // a comment
t={1,[2]=3,x=-4;"five",[[six]],[=[]]]=]}
a+=1 a\=2 a..="x" a^^=1 a>>>=1 a<<>=1 a>><=1 a|=1 a&=1 a%=2 a^=2
j=@0x4300+%0x4300+$0x4300>>>1<<>2>><3\4
--[[ a long
#include not_this.lua
]]
if(a!=b) c=1 else c=2
if (a) and (b) then c=1 elseif c then c=2 else c=3 end
while(a<3) a+=1
?"hi\^w\#1\"\65\x41",1,2
?"a line ends it",1,2,7
(printh or print)"next"
function t.x:method(...)
 if (a) return
 local function inner() return -1 end
 for k,v in pairs{...} do if (v) break
 end
 repeat a=1b=2 until true
 ::again:: goto again
end
t.draw=function() print"●♥⬅️🅾️あ◝" return btn(❎) end
-->8
second_tab=not#t
