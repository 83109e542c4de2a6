-- the scenes, the goal and the panels

sound_crack,sound_hit,sound_mend,sound_warning,sound_laser=0,1,2,3,4
sound_choose,sound_shield,sound_crate,sound_won,sound_lost=5,6,7,8,9

-- frames to the gate, with whole engines
flight_frames=3000

function _init()
 survey_ship()
 new_flight("title")
end

function new_flight(first_scene)
 scene,frame,chosen,travelled,sector,mended,speed=first_scene,0,1,0,0,0,1
 shake_x,shake_y,news_frames,scene_frames=0,0,0,0
 new_space()
 new_ship()
 new_drones()
end

function announce(text)
 news,news_frames=text,60
end

function finish(last_scene,sound)
 scene,scene_frames,seconds=last_scene,0,frame\30
 rocks,raiders,shots,crates={},{},{},{}
 music(-1)
 sfx(sound)
end

function update_flight()
 local turn=tonum(btnp(❎))-tonum(btnp(🅾️))
 if turn!=0 then
  chosen=(chosen+turn-1)%#materials+1
  sfx(sound_choose)
 end
 speed=.25+.75*health(engines)
 travelled+=speed
 local reached=min(flr(travelled/flight_frames*#sectors)+1,#sectors)
 if reached>sector then
  sector=reached
  add_drone()
  announce("sector "..sector.." of "..#sectors..": "..#drones.." drones")
 end
 update_ship()
 update_drones()
 update_dangers(sectors[sector])
 if health(core)==0 then
  finish("lost",sound_lost)
 elseif travelled>=flight_frames then
  finish("won",sound_won)
 end
end

function _update()
 -- numbers end at 32767
 frame=frame%32000+1
 scene_frames=min(scene_frames+1,9999)
 news_frames=max(news_frames-1)
 if scene=="flight" then
  update_flight()
 elseif (scene=="title" or scene_frames>60) and (btnp(❎) or btnp(🅾️)) then
  new_flight("flight")
  music(0)
 elseif scene=="title" then
  ship.y=30+sin(frame/90)*1.5
 elseif scene=="won" then
  speed=min(speed+.25,12)
  ship.y=max(ship.y-(min(scene_frames,90)-30)/12,-60)
 elseif scene_frames<12 then
  blast(flr(rnd(ship_width)),flr(rnd(ship_height)),3,0)
  shake=5
 end
 update_scenery()
end

function print_centred(text,y,colour)
 local x=64-#text*2
 print(text,x,y+1,0)
 print(text,x,y,colour)
end

function draw_bar(left,top,width,share,colour)
 rectfill(left,top,left+width,top+1,5)
 if(share>0) rectfill(left,top,left+width*share,top+1,colour)
end

function draw_panels()
 rectfill(0,0,127,6,0)
 draw_bar(1,2,107,travelled/flight_frames,7)
 print("gate",112,1,7)
 rectfill(0,116,127,127,0)
 local left=1
 for index,material in ipairs(materials) do
  local width=#material.name*4+4
  local is_failing=health(material)<.5 and frame%10<5
  if(index==chosen) rect(left+1,116,left+width-1,127,7)
  print(material.name,left+3,118,is_failing and 7 or material.light)
  draw_bar(left+3,124,width-6,health(material),material.light)
  left+=width+1
 end
 if(news_frames>0) print_centred(news,12,10)
end

function draw_title()
 sspr(0,40,47,7,17,5,94,14)
 print_centred("reach the gate alive",22,7)
 for index,material in ipairs(materials) do
  print(material.name,32-#material.name*4,69+index*7,material.light)
  print(material.job,35,69+index*7,13)
 end
 print("⬅️➡️⬆️⬇️ fly  🅾️❎ what to mend",2,113,6)
 if(frame%30<20) print("press ❎",48,122,10)
end

function draw_ending()
 local has_won=scene=="won"
 rectfill(10,38,117,86,0)
 rect(10,38,117,86,has_won and 11 or 8)
 print_centred(has_won and "through the gate!" or "the core is lost",44,has_won and 11 or 8)
 print_centred(has_won and "home in "..seconds.." seconds" or flr(travelled/flight_frames*100).."% of the way home",56,7)
 print_centred(mended.." pixels mended",64,7)
 print("❎ fly again",40,76,10)
end

function _draw()
 cls()
 camera(shake_x,shake_y)
 draw_stars()
 draw_ship()
 draw_dangers()
 draw_sparks()
 camera()
 if scene=="title" then
  draw_title()
 elseif scene=="flight" then
  draw_panels()
 elseif scene_frames>60 then
  draw_ending()
 end
end
